"""Recognising a dataset from its folder, and choosing sequences from it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lassotrack.evaluation.datasets import got10k, lasot, otb, plain, uav123, vot
from lassotrack.evaluation.datasets.annotations import read_names
from lassotrack.evaluation.datasets.clips import IMAGE_FOLDERS, find_media
from lassotrack.evaluation.datasets.sequence import Entry
from lassotrack.media import list_images

# In the order tried. VOT takes any groundtruth.txt that has no labels of the two before it.
_BENCHMARKS = (otb.entries, lasot.entries, got10k.entries, vot.entries, uav123.entries)
_MAX_DEPTH = 3
_LAYOUTS = (
    "OTB (<name>/groundtruth_rect.txt), VOT and GOT-10k (<name>/groundtruth.txt), "
    "LaSOT (<class>/<name>/groundtruth.txt), UAV123 (anno/ and data_seq/), "
    "and a folder with a video or images and one box file"
)


@dataclass(frozen=True)
class Dataset:
    root: Path
    entries: list[Entry]
    notes: list[str]


def open_dataset(
    folder: str | os.PathLike[str], subset: str | None = None, names: Iterable[str] = ()
) -> Dataset:
    """The sequences under `folder` that are in `subset` and, if any are given, among `names`."""
    root = Path(os.path.abspath(folder))
    if not root.is_dir():
        problem = "is not a folder" if root.exists() else "does not exist"
        raise ValueError(f"{folder} {problem}. The layouts known are {_LAYOUTS}")
    entries = _find(root, _MAX_DEPTH)
    if not any(map(_has_annotation, entries)):
        raise ValueError(f"{folder} holds no annotated sequence. The layouts known are {_LAYOUTS}")
    notes = []
    if subset is not None:
        wanted = {otb.name_key(name) for name in _subset(subset)}
        entries = [entry for entry in entries if otb.name_key(entry.name) in wanted]
        if not entries:
            raise ValueError(f"{folder} holds no sequence of the subset {subset}")
        if len(entries) < len(wanted):
            notes.append(f"The folder holds {len(entries)} of the {len(wanted)} in {subset}.")
    entries = _choose(entries, list(names), f"{folder}" + (f" ({subset})" if subset else ""))
    seen: dict[str, Entry] = {}
    for entry in entries:
        if (first := seen.setdefault(entry.name.casefold(), entry)) is not entry:
            raise ValueError(f"two sequences are called {entry.name}: {first.path}, {entry.path}")
    return Dataset(root, entries, notes)


def _find(folder: Path, depth: int) -> list[Entry]:
    if entries := _benchmark_entries(folder):
        return entries
    if depth and (listing := folder / "list.txt").is_file():
        for child in (folder / name for name in read_names(listing)):
            entries += (child.is_dir() and _benchmark_entries(child)) or [plain.entry(child)]
    elif depth:
        for child in sorted(folder.iterdir()):
            is_open = child.is_dir() and os.access(child, os.R_OK | os.X_OK)
            if is_open and child.name not in IMAGE_FOLDERS and not child.name.startswith("."):
                entries += _find(child, depth - 1)
    if any(map(_has_annotation, entries)):
        return entries
    # Frames with no box file are kept too, to be reported and not silently left out.
    return [plain.entry(folder)] if _holds_frames(folder) else entries


def _benchmark_entries(folder: Path) -> list[Entry]:
    return next(filter(None, (entries(folder) for entries in _BENCHMARKS)), [])


def _has_annotation(entry: Entry) -> bool:
    return entry.path.is_file() or (entry.path.is_dir() and bool(plain.box_files(entry.path)))


def _holds_frames(folder: Path) -> bool:
    """Loose images count only if they are numbered or annotated: they may be figures."""
    media = find_media(folder)
    if media != [folder]:
        return bool(media)
    return bool(plain.box_files(folder)) or list_images(folder)[0].stem[-1:].isdecimal()


def _subset(subset: str) -> list[str]:
    known = otb.subsets()
    if (key := subset.lower().replace("-", "")) in known:
        return known[key]
    if Path(subset).is_file():
        return read_names(Path(subset))
    raise ValueError(f"subset {subset!r} is neither {', '.join(known)} nor a file of names")


def _choose(entries: list[Entry], names: list[str], place: str) -> list[Entry]:
    """A name is a target's, or that of a folder with several targets, such as Jogging."""
    keys = [{otb.name_key(entry.name), otb.name_key(entry.path.name)} for entry in entries]
    wanted = {otb.name_key(name) for name in names}
    for name in names:
        if not any(otb.name_key(name) in known for known in keys):
            some = ", ".join(entry.name for entry in entries[:8]) + ", …" * (len(entries) > 8)
            raise ValueError(f"{place} has no sequence {name!r}; it has {some}")
    return [e for e, known in zip(entries, keys, strict=True) if not names or known & wanted]
