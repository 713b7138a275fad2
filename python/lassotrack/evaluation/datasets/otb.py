"""What OTB's folders do not say about themselves: frame ranges, attributes and subsets."""

import functools
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Facts:
    """One target. Frames are the numbers in the image files' names."""

    annotated: range
    scored: range
    attributes: tuple[str, ...]
    no_start: tuple[range, ...]


def facts(name: str) -> Facts | None:
    table = _table()
    known = next((key for key in table["frames"] if name_key(key) == name_key(name)), None)
    if known is None:
        return None
    first, last = table["frames"][known]
    return Facts(
        annotated=range(first, last + 1),
        scored=range(table["scored_from"].get(known, first), last + 1),
        attributes=tuple(key for key, names in table["attributes"].items() if known in names),
        no_start=tuple(range(a, b + 1) for a, b in table["no_start"].get(known, ())),
    )


def subsets() -> dict[str, list[str]]:
    return {**_table()["subsets"], "otb100": list(_table()["frames"])}


def name_key(name: str) -> str:
    """Toolkits spell one target Jogging-1, jogging_1 or Jogging.1, and Human4-2 also Human4."""
    key = name.casefold().replace("_", "-").replace(".", "-")
    return "human4-2" if key == "human4" else key


@functools.cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("otb.toml").read_text(encoding="utf-8"))
