"""The record of what was exported from one video, by which our files are told from the user's.

Each video has a file of its own, so sets can be copied into one another.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

MANIFESTS = "manifests"
# Datumaro would take some names that end in .json for annotations.
_SUFFIX = ".manifest"

#: Of a picture and of its annotations. None stands for one that is not there.
Digests = tuple[str | None, str | None]


@dataclass
class Manifest:
    format: str
    #: The set's classes at the time, in the order of their numbers.
    classes: list[str] = field(default_factory=list)
    #: What was added to the numbers of the video's tracks.
    track_offset: int = 0
    frames: dict[int, Digests] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            saved = json.loads(path.read_bytes())
            frames = {int(frame): (a, b) for frame, (a, b) in saved["frames"].items()}
            classes = list(map(str, saved["classes"]))
            return cls(str(saved["format"]), classes, int(saved["track_offset"]), frames)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            problem = "is damaged: delete it, and that video's files will count as your own"
            raise ValueError(f"{path} {problem}") from None

    def encoded(self) -> bytes:
        return (json.dumps(asdict(self)) + "\n").encode()


def manifest_path(video: str) -> str:
    return f"{MANIFESTS}/{video}{_SUFFIX}"


def read_manifests(folder: Path) -> dict[str, Manifest]:
    """Those of the set in `folder`, by video."""
    paths = sorted((folder / MANIFESTS).glob(f"[!.]*{_SUFFIX}"))
    return {path.stem: Manifest.read(path) for path in paths}
