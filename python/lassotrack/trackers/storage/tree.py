"""A tracker's objects as plain data: dictionaries, lists, numbers, text and arrays."""

import dataclasses
import enum
import types
import typing
from typing import Any

import numpy as np

from lassotrack.geometry.poses import Pose

_LARGEST = 1e18


def flatten(value: Any) -> Any:
    """Arrays are copied, and a native part of the tracker gives its own."""
    if dataclasses.is_dataclass(value):
        return {f.name: flatten(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Pose):
        return list(value.values)
    if isinstance(value, list | tuple):
        return [flatten(item) for item in value]
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, np.ndarray):
        return value.copy()
    return value.state() if hasattr(value, "restore") else value


def rebuild(kind: Any, tree: Any) -> Any:
    """The value of the annotated type `kind` that `tree` stands for.

    Classes come from the code's annotations, never from the data. A field that the data leaves out
    takes its default.
    """
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if tree is None else rebuild(arguments[0], tree)
    if origin in (list, tuple):
        return origin(rebuild(arguments[0], item) for item in tree)
    if kind is Pose:
        x, y, log_size, log_aspect, angle, shear = rebuild(list[float], tree)
        return Pose(x, y, log_size, log_aspect, angle, shear)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        return kind(**{name: rebuild(hints[name], item) for name, item in tree.items()})
    if kind in (bool, int, float):
        if not abs(tree) < _LARGEST:
            raise ValueError(f"a number cannot be {tree}")
        return kind(tree)
    if isinstance(kind, enum.EnumType):
        return kind(tree)
    if not isinstance(tree, np.ndarray) or not np.isfinite(tree).all():
        raise ValueError(f"expected an array of finite numbers, not {tree!r}")
    return np.ascontiguousarray(tree)
