"""What the spacing of a file's rows says about where its objects are lost, and where gone."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from lassotrack.formats.rows import Keyframe


def usual_step(tracks: Iterable[Sequence[int]]) -> int | None:
    """The number of frames from one of an object's rows to its next, if most agree on it."""
    steps = Counter(b - a for frames in tracks for a, b in itertools.pairwise(frames))
    return next((step for step, n in steps.most_common(1) if 2 * n > steps.total()), None)


def absences(tracks: Mapping[str, Sequence[int]], step: int) -> list[Keyframe]:
    """In a file of every `step`th frame, an object is gone on those frames that lack its box.

    It left at some time since its last box, so until then it is lost. Nothing is said of frames
    beyond those of the file.
    """
    every = [frame for frames in tracks.values() for frame in frames]
    first, last = min(every), max(every)
    ((phase, _),) = Counter(frame % step for frame in every).most_common(1)
    keys = []
    for id, frames in tracks.items():
        for a, b in itertools.pairwise([first - 1, *frames, last + 1]):
            due = a + 1 + (phase - a - 1) % step
            if due < b:
                if first <= a < due - 1:
                    keys.append(Keyframe(a + 1, id, None, confidence=0.0))
                keys.append(Keyframe(due if a >= first else first, id, None))
    return keys


def with_gone_rows(keys: Sequence[Keyframe]) -> list[Keyframe]:
    """The rows of our own CSV, with those that say "gone" told from those that say "lost"."""
    tracks: dict[str, list[Keyframe]] = {}
    for key in sorted(keys, key=lambda key: key.frame):
        tracks.setdefault(key.id, []).append(key)
    step = usual_step([key.frame for key in track] for track in tracks.values()) or 1
    stop = max(key.frame for key in keys) + 1
    gone = {key for track in tracks.values() for key in _gone_rows(track, step, stop)}
    return [dataclasses.replace(key, confidence=None) if key in gone else key for key in keys]


def _gone_rows(track: Sequence[Keyframe], step: int, stop: int) -> Iterator[Keyframe]:
    """A gone row has a confidence of 0, but so have some lost ones of releases up to 0.2.0.

    Rows are missing after a gone one. Or else the next is given, and it stands alone or repeats a
    given box.
    """
    given = {key.box for key in track if key.confidence is None}
    following, is_tracked = stop, False
    for place, key in reversed(list(enumerate(track))):
        is_alone = place == 0 or track[place - 1].visible
        is_gone = following - key.frame > step or (
            not is_tracked and (is_alone or key.box in given)
        )
        following, is_tracked = key.frame, key.confidence is not None
        if is_gone and key.confidence == 0 and not key.visible:
            is_tracked = False
            yield key
