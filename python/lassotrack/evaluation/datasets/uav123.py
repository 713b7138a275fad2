"""UAV123 (Mueller et al., ECCV 2016): `anno/<set>/<name>.txt` beside `data_seq/<set>/<folder>/`."""

import re
from functools import partial
from pathlib import Path

from lassotrack.evaluation.datasets.annotations import read_labels, read_truth
from lassotrack.evaluation.datasets.clips import Clip, locate_clip
from lassotrack.evaluation.datasets.otb import Otb
from lassotrack.evaluation.datasets.plain import box_files
from lassotrack.evaluation.datasets.sequence import Entry, Sequence

UAV123 = Otb("UAV123", origin=1)  # it is scored with OTB's toolkit

# The order of the flags in anno/<set>/att/<name>.txt.
_ATTRIBUTES = ("SV", "ARC", "LR", "FM", "FOC", "POC", "OV", "BC", "IV", "VC", "CM", "SOB")
# In MATLAB: a string, which is kept; a block comment; a comment, or what follows a continuation.
_COMMENT = re.compile(
    r"""('[^'\n]*'|"[^"\n]*")|^[ \t]*%\{[ \t]*$(?s:.*?)(?:^[ \t]*%\}|\Z)|(?:%|\.\.\.).*""", re.M
)
_FIELD = re.compile(r"""['"](name|startframe|endframe)['"]\s*,\s*['"]?([^'",)]+)""")


def entries(folder: Path) -> list[Entry]:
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
    files = box_files(annotations) if annotations.is_dir() else []
    return [_entry(path) for path in files]


def _entry(path: Path) -> Entry:
    return Entry(path.stem, path, partial(_readable_attributes, path), partial(_load, path))


def _readable_attributes(path: Path) -> tuple[str, ...]:
    try:
        return _attributes(path)
    except (ValueError, OSError):  # `_load` reports it, for this sequence alone
        return ()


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
    configs = [*root.glob("configSeqs*.m"), *root.glob("*/configSeqs*.m")]
    # One file can list a name once for each set; the number of rows tells them apart.
    ranges = {numbers for config in configs for numbers in _configured_ranges(config, name)}
    fitting = [numbers for numbers in ranges if len(numbers) == rows]
    if len(fitting) > 1:
        raise ValueError(f"configSeqs.m in {root} gives {name} several ranges of {rows} frames")
    try:
        return locate_clip(folder, rows, numbers=fitting[0] if fitting else None)
    except ValueError as error:
        if fitting or not folder.is_dir():
            raise
        remedy = f"so put the UAV123 toolkit's configSeqs.m in {root}"
        if configs:
            remedy = f"and {configs[0]} gives it no startFrame and endFrame that span {rows} frames"
        raise ValueError(f"{error}: the frame range of {name} is needed, {remedy}") from None


def _configured_ranges(config: Path, name: str) -> list[range]:
    """From each `struct('name', …, 'startFrame', …, 'endFrame', …)`, with fields in any order."""
    # Paths and comments come in any 8-bit encoding, and only ASCII matters here.
    code = _COMMENT.sub(r"\1", config.read_text(encoding="latin-1")).lower()
    ranges = []
    for call in re.split(r"\bstruct\s*\(", code):
        fields = {key: value.strip() for key, value in _FIELD.findall(call)}
        first, last = fields.get("startframe", ""), fields.get("endframe", "")
        if fields.get("name") == name.lower() and first.isdecimal() and last.isdecimal():
            ranges.append(range(int(first), int(last) + 1))
    return ranges
