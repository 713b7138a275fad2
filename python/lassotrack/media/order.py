"""The order of a folder's images."""

import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

_WHOLE = re.compile(r"(\d+)")
# 12.5, but not a part of 2024.1.15.
_DECIMAL = re.compile(r"((?<!\d)(?<!\d\.)\d+\.\d+(?!\.?\d)|\d+)")


def in_numeric_order(paths: Sequence[Path]) -> list[Path]:
    """2.jpg before 10.JPG, and 7.04.png before 7.2.png, but take.1.9.png before take.1.10.png."""
    fractions = {
        number.partition(".")[2] for path in paths for number in _DECIMAL.findall(path.stem)
    }
    # Decimals are printed to one width, where both orders agree, or without their last zeros.
    # A counter has last zeros, as in .10, and no first ones.
    long = [digits for digits in fractions if len(digits) > 1]
    counts = any(each[-1] == "0" for each in long) and not any(each[0] == "0" for each in long)
    return sorted(paths, key=lambda path: _key(path, _WHOLE if counts else _DECIMAL))


def in_natural_order(paths: Sequence[Path]) -> list[Path]:
    """With every run of digits as a whole number, as file managers sort."""
    return sorted(paths, key=lambda path: _key(path, _WHOLE))


def _key(path: Path, number: re.Pattern[str]) -> tuple[list[str | Decimal], str]:
    # Splitting on a group puts text at even places and numbers at odd ones, so types line up.
    parts = number.split(path.stem.casefold())
    return [Decimal(part) if place % 2 else part for place, part in enumerate(parts)], path.name
