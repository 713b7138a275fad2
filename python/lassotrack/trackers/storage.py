"""The file that a tracker is saved in.

It is an uncompressed ZIP archive. ``tracker.json`` holds the format's name and version, and the
tracker as a tree, in which each array is the name of a ``.npy`` member. Nothing is unpickled, and
the classes that are rebuilt come from the code's type annotations, never from the file. The
archive's checksums reveal damage.

The names and meanings of the fields of options and states are part of the format: a change to them
needs a new version, and a migration in :func:`read_tracker`.
"""

import dataclasses
import io
import json
import os
import secrets
import types
import typing
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

FORMAT, VERSION = "lassotrack-tracker", 1
_HEADER = "tracker.json"


def write_tracker(path: str | os.PathLike[str], tracker: Mapping[str, Any]) -> None:
    """Write the file whole, or leave what was at `path` untouched."""
    path = Path(path)
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        with open(draft, "xb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                tree = {"format": FORMAT, "version": VERSION, **_flatten(tracker, archive)}
                archive.writestr(_HEADER, json.dumps(tree))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def read_tracker(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The saved tree, with its arrays in place."""
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if any(member.compress_type for member in archive.infolist()):
                    raise ValueError("it is compressed")
                tree = json.loads(
                    archive.read(_HEADER), object_hook=lambda node: _read_array(node, archive)
                )
            name, version = tree["format"], tree["version"]
        except Exception as error:  # damage surfaces as a dozen kinds of error from three parsers
            raise ValueError(f"{path} is damaged, or is not a saved tracker: {error}") from error
    if name != FORMAT or version != VERSION:
        raise ValueError(
            f"{path} is {name} version {version}, but this release reads {FORMAT} version "
            f"{VERSION}; upgrade lassotrack"
        )
    return dict(tree)


def rebuild(kind: Any, tree: Any) -> Any:
    """The value of the annotated type `kind` that `tree` stands for."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if tree is None else rebuild(arguments[0], tree)
    if origin in (list, tuple):
        return origin(rebuild(arguments[0], item) for item in tree)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        return kind(
            **{f.name: rebuild(hints[f.name], tree[f.name]) for f in dataclasses.fields(kind)}
        )
    if kind in (bool, int, float, str):
        return kind(tree)
    if not isinstance(tree, np.ndarray):
        raise TypeError(f"expected an array, not {tree!r}")
    return tree


def _flatten(value: Any, archive: zipfile.ZipFile) -> Any:
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {name: _flatten(item, archive) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_flatten(item, archive) for item in value]
    if isinstance(value, np.ndarray):
        name = f"{len(archive.namelist())}.npy"
        with archive.open(name, "w") as member:
            np.save(member, value, allow_pickle=False)
        return {"array": name}
    return None if callable(value) else value


def _read_array(node: dict[str, Any], archive: zipfile.ZipFile) -> Any:
    if node.keys() != {"array"}:
        return node
    return np.load(io.BytesIO(archive.read(node["array"])), allow_pickle=False)
