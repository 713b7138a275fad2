"""Frozen option classes whose fields are checked when they are made."""

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from lassotrack.base.checks import check_integer, check_real

Number = TypeVar("Number", int, float)

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


def option(default: Number, low: float = 0, high: float = math.inf) -> Number:
    """A numeric field with its inclusive range. The default's type is the field's."""
    return field(default=default, metadata={"range": (low, high)})


def listed(value: Any) -> tuple[Any, ...]:
    """The items of an option that is a list, which may be given as a lone item."""
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


@dataclass(frozen=True, kw_only=True)
class Options:
    #: Named sets of values, chosen with ``preset=NAME``.
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    def __post_init__(self) -> None:
        for spec in fields(self):
            value = getattr(self, spec.name)
            if isinstance(spec.default, bool):
                if not isinstance(value, bool | np.bool_):
                    raise TypeError(f"{spec.name} must be True or False, not {value!r}")
                value = bool(value)
            elif isinstance(spec.default, int):
                value = check_integer(spec.name, value, *spec.metadata["range"])
            elif isinstance(spec.default, float):
                value = check_real(spec.name, value, *spec.metadata["range"])
            else:
                value = listed(value)
            object.__setattr__(self, spec.name, value)

    @classmethod
    def from_keywords(cls, preset: str | None = None, **values: Any) -> Self:
        """The defaults, overridden by a preset and then by `values`."""
        if preset is not None and preset not in cls.PRESETS:
            raise ValueError(f"unknown preset {preset!r}; there are: {list(cls.PRESETS)}")
        for name in values:
            cls._default(name)
        return cls(**{**(cls.PRESETS[preset] if preset else {}), **values})

    @classmethod
    def parse(cls, name: str, text: str) -> Any:
        """The value of an option as typed in a shell. Names in a list are joined by ``+``."""
        if name == "preset":
            return text
        default = cls._default(name)
        if isinstance(default, tuple):
            return tuple(part.strip() for part in text.replace(",", "+").split("+"))
        try:
            return _TRUTH[text.lower()] if isinstance(default, bool) else type(default)(text)
        except (KeyError, ValueError):
            kind = {bool: "true or false", int: "an integer", float: "a number"}[type(default)]
            raise ValueError(f"{name} must be {kind}, not {text!r}") from None

    @classmethod
    def _default(cls, name: str) -> Any:
        defaults = {spec.name: spec.default for spec in fields(cls)}
        if name not in defaults:
            close = difflib.get_close_matches(name, defaults, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"there are: {', '.join(defaults)}"
            raise UnknownOptionError(f"unknown option {name!r}; {hint}")
        return defaults[name]


class UnknownOptionError(TypeError, ValueError):
    """Python calls an unknown keyword a TypeError; typed in a shell, it is a bad value."""
