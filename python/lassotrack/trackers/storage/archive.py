"""The container that a tracker is saved in.

It is an uncompressed ZIP archive. ``tracker.json`` holds the format's name and version, and a tree
in which each array is the name of a ``.npy`` member. Nothing is unpickled, and the archive's
checksums reveal damage.
"""

import io
import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lassotrack.base.files import replacing

FORMAT, VERSION = "lassotrack-tracker", 2
_HEADER = "tracker.json"


def write_archive(path: str | os.PathLike[str], tree: Mapping[str, Any]) -> None:
    """Write the file whole, or leave what was at `path` untouched. A function becomes null."""
    with replacing(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:

        def store(value: Any) -> Any:
            if callable(value):
                return None
            name = f"{len(archive.namelist())}.npy"
            with archive.open(name, "w") as member:
                np.save(member, value, allow_pickle=False)
            return {"array": name}

        header = json.dumps({"format": FORMAT, "version": VERSION, **tree}, default=store)
        archive.writestr(_HEADER, header)


def read_archive(path: str | os.PathLike[str]) -> dict[str, Any]:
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
    if name != FORMAT or version not in range(1, VERSION + 1):
        raise ValueError(
            f"{path} is {name} version {version}, but this release reads {FORMAT} up to version "
            f"{VERSION}; upgrade lassotrack"
        )
    return dict(tree)


def _read_array(node: dict[str, Any], archive: zipfile.ZipFile) -> Any:
    if node.keys() != {"array"}:
        return node
    return np.load(io.BytesIO(archive.read(node["array"])), allow_pickle=False)
