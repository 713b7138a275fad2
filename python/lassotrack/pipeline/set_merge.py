"""Adding one video's export to a training set, without touching what the user did to the set."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from lassotrack.base.files import write_synced
from lassotrack.formats.manifest import Digests, Manifest, manifest_path
from lassotrack.formats.training import IMAGES, Changes, StoredSet, file_digest, picture_path, stem

_ABSENT: Digests = None, None


class Merged(NamedTuple):
    #: The frames that stay as the user left them.
    kept: list[int]
    #: How many frames of the video's earlier export this one lacks, and so were removed.
    removed: int
    track_offset: int


def merge(
    old: StoredSet, new: StoredSet, video: str, earlier: Manifest, pictures: Mapping[int, str]
) -> Merged:
    """Move `new`, whose `pictures` have these digests, into `old`: wholly, or not at all.

    A frame is the user's once its picture or its annotations differ from the `earlier` manifest,
    or are deleted. Deleting all of a video's pictures, or all its annotations, asks for new ones.
    """
    offset = new.fit_into(old, video, earlier.track_offset)
    manifest = Manifest(old.FORMAT, new.classes, offset)
    cleared = not any((old.folder / IMAGES).rglob(f"{video}_*.jpg")), not old.holds(video)
    files: Changes = {}
    taken, dropped, kept = [], [], []
    for frame in sorted({*earlier.frames, *pictures}):
        name = stem(video, frame)
        picture = picture_path(name)
        was, will = earlier.frames.get(frame, _ABSENT), (pictures.get(frame), new.digest(name))
        now = file_digest(old.folder / picture), old.digest(name)
        if any(map(_is_changed, now, was, will, cleared)):
            kept.append(frame)
            if frame in earlier.frames:
                manifest.frames[frame] = was
            if cleared[0] and frame in pictures:
                files[picture] = new.folder / picture
        elif frame in pictures:
            taken.append(name)
            manifest.frames[frame] = will
            if now[0] != will[0]:
                files[picture] = new.folder / picture
        else:
            dropped.append(name)
            files[picture] = None
    files |= old.merged(new, taken, dropped)
    files[manifest_path(video)] = manifest.encoded()
    _apply(old.folder, files)
    return Merged(kept, len(dropped), offset)


def _is_changed(now: str | None, was: str | None, will: str | None, cleared: bool) -> bool:
    return was is not None and not cleared if now is None else now not in (was, will)


def _apply(folder: Path, files: Changes) -> None:
    """Give each file new contents, or none. All is written before anything is moved."""
    scratch = Path(tempfile.mkdtemp(".old", folder.name, folder.parent))
    moves: list[tuple[Path, Path]] = []
    done = 0
    try:
        for number, (name, contents) in enumerate(files.items()):
            place = folder / name
            if os.path.lexists(place):
                moves.append((place, scratch / f"{number}.{place.name}"))
            if isinstance(contents, bytes):
                write_synced(draft := scratch / str(number), contents)
                contents = draft
            if contents is not None:
                moves.append((contents, place))
        for parent in {place.parent for _, place in moves}:
            parent.mkdir(parents=True, exist_ok=True)
        for origin, place in moves:
            origin.rename(place)
            done += 1
    except BaseException:
        _undo(moves[: done + 1])  # if this fails, the scratch folder stays, with the earlier files
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    shutil.rmtree(scratch, ignore_errors=True)


def _undo(moves: Sequence[tuple[Path, Path]]) -> None:
    for origin, place in reversed(moves):
        if not os.path.lexists(origin) and os.path.lexists(place):
            place.rename(origin)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Have runs that export into one set take turns, where the file system has locks."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
