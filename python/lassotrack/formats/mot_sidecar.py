"""A file beside our MOT, for what that format has no room for. Other programs pass it over."""

import dataclasses
import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from lassotrack.formats.rows import Keyframe

SUFFIX = ".lassotrack"

#: A row that is not sure: the video's frame, the track, whether it is visible, and its confidence.
#: That is None if the object is gone.
Unsure = tuple[int, int, bool, float | None]


@dataclass(frozen=True)
class Sidecar:
    #: The SHA-256 of the MOT file.
    checksum: str
    #: The video's frames that the file numbers from 1.
    frames: range
    #: By track.
    ids: dict[int, str]
    unsure: Sequence[Unsure]

    @classmethod
    def decoded(cls, name: str, data: bytes) -> Self:
        try:
            saved = json.loads(data)
            frames = range(*saved["frames"])
            if not (len(frames) and frames.start >= 0 and frames.step > 0):
                raise ValueError
            ids = {int(track): str(id) for track, id in saved["ids"].items()}
            unsure = [
                (int(frame), int(track), bool(visible), None if value is None else float(value))
                for frame, track, visible, value in saved["unsure"]
            ]
            return cls(str(saved["checksum"]), frames, ids, unsure)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise ValueError(f"{name} is damaged: delete it to read the MOT file alone") from None

    def encoded(self) -> bytes:
        frames = self.frames.start, self.frames.stop, self.frames.step
        return (json.dumps(vars(self) | {"frames": frames}) + "\n").encode()

    def describes(self, lines: Iterable[str]) -> bool:
        """Whether the MOT file is still as it was written, but for an editor's white space."""
        text = "".join(f"{row}\n" for line in lines if (row := line.strip()))
        return hashlib.sha256(text.encode()).hexdigest() == self.checksum

    def completed(self, boxes: Iterable[Keyframe]) -> list[Keyframe]:
        """The file's boxes with their doubts, and the rows on which objects are lost or gone."""
        keys = {(key.frame, key.id): key for key in boxes}
        boxed = {id for _, id in keys}
        for frame, track, visible, confidence in self.unsure:
            if (id := self.ids.get(track, str(track))) in boxed:
                key = keys.get((frame, id)) or Keyframe(frame, id, None)
                keys[frame, id] = dataclasses.replace(key, visible=visible, confidence=confidence)
        return list(keys.values())
