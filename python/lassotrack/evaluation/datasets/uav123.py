"""UAV123: `anno/<set>/<name>.txt` beside `data_seq/<set>/<folder>/`."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from lassotrack.evaluation.datasets.clips import Clip, locate_clip
from lassotrack.evaluation.datasets.folders import plain_box_files, read_labels, read_truth
from lassotrack.evaluation.datasets.sequence import UAV123, Entry, Sequence

# The order of the flags in anno/<set>/att/<name>.txt.
_ATTRIBUTES = ("SV", "ARC", "LR", "FM", "FOC", "POC", "OV", "BC", "IV", "VC", "CM", "SOB")
_RANGE = re.compile(
    r"'name'\s*,\s*'([^']+)'(?:(?!'name').)*?'startFrame'\s*,\s*(\d+)\s*,\s*'endFrame'\s*,\s*(\d+)"
)


def uav123_entries(folder: Path) -> list[Entry]:
    """The sequences of the dataset's root, of one set, or of one folder of frames; else none."""
    if (folder / "anno").is_dir():
        sets = sorted(p for p in (folder / "anno").iterdir() if p.is_dir() and p.name != "att")
        # UAV20L annotates the same video under the same names: it is chosen by its own path.
        main = [path for path in sets if path.name != "UAV20L"] or sets
        return [entry for path in main for entry in _set_entries(path)]
    if folder.parent.name in ("anno", "data_seq"):
        return _set_entries(folder.parents[1] / "anno" / folder.name)
    if folder.parent.parent.name == "data_seq":
        entries = _set_entries(folder.parents[2] / "anno" / folder.parent.name)
        return [entry for entry in entries if folder.name in (entry.name, _whole(entry.name))]
    return []


def _set_entries(annotations: Path) -> list[Entry]:
    files = plain_box_files(annotations) if annotations.is_dir() else []
    return [_entry(path) for path in files]


def _entry(path: Path) -> Entry:
    attributes: tuple[str, ...] = ()
    with suppress(ValueError):  # `_load` reports it, for this sequence alone
        attributes = _attributes(path)
    return Entry(path.stem, path, attributes, partial(_load, path))


def _whole(name: str) -> str:
    return re.sub(r"_\d+$", "", name)


def _attributes(path: Path) -> tuple[str, ...]:
    flags = path.parent / "att" / path.name
    if not flags.is_file():
        return ()
    labels = read_labels(flags, len(_ATTRIBUTES))
    return tuple(name for name, label in zip(_ATTRIBUTES, labels, strict=True) if label)


def _load(path: Path) -> Sequence:
    _attributes(path)
    truth = read_truth(path, UAV123)
    return Sequence(UAV123, truth, partial(_clip, path, len(truth)))


def _clip(path: Path, rows: int) -> Clip:
    root, name = path.parents[2], path.stem
    frames = root / "data_seq" / path.parent.name.replace("UAV20L", "UAV123")
    folder = frames / name if (frames / name).is_dir() else frames / _whole(name)
    numbers = _configured_range(root, name, rows)
    try:
        return locate_clip(folder, rows, numbers=numbers)
    except ValueError as error:
        if numbers or not folder.is_dir():
            raise
        raise ValueError(
            f"{error}: the frame range of {name} is needed, so put the UAV123 toolkit's "
            f"configSeqs.m in {root}"
        ) from None


def _configured_range(root: Path, name: str, rows: int) -> range | None:
    """One file can list a name once for each set; the number of rows tells them apart."""
    ranges = set()
    for config in [*root.glob("configSeqs*.m"), *root.glob("*/configSeqs*.m")]:
        code = re.sub(r"%.*", "", config.read_text(encoding="latin-1"))
        ranges |= {range(int(a), int(b) + 1) for key, a, b in _RANGE.findall(code) if key == name}
    fitting = [numbers for numbers in ranges if len(numbers) == rows]
    if len(fitting) > 1:
        raise ValueError(f"configSeqs.m in {root} gives {name} several ranges of {rows} frames")
    return fitting[0] if fitting else None
