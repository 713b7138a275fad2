"""Naming and writing the files of an evaluation."""

import re
from pathlib import Path

from lassotrack.base.files import replacing


def folder_name(tracker: str) -> str:
    """A tracker's name, with whatever some file system would refuse or obey replaced."""
    return re.sub(r"[^\w+=,.-]|^\.|\.$", "_", tracker)[:200]


def write_file(path: Path, content: bytes) -> None:
    """Makes the folder if need be. An interruption or a full disk leaves the earlier file whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)
