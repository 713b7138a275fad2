"""OTB (Wu, Lim and Yang, CVPR 2013): `<name>/groundtruth_rect.txt`.

Its folders do not give their frame ranges, attributes or subsets, which are in otb.toml. Other
datasets borrow the file's name and some of the sequences' names, so a target is taken for OTB's
only if its number of rows agrees too.
"""

import functools
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from lassotrack.evaluation.datasets.annotations import read_attributes, read_truth
from lassotrack.evaluation.datasets.benchmark import Benchmark, Boxes, Flags, FrameRules, has_box
from lassotrack.evaluation.datasets.clips import locate_clip
from lassotrack.evaluation.datasets.sequence import Entry, Sequence

_BOX_FILE = re.compile(r"groundtruth_rect(?:[._-](\d+))?\.(?:txt|csv)", re.IGNORECASE)


class Otb(Benchmark):
    """The rules of the MATLAB toolkit's calcSeqErrRobust.

    A row of truth is void unless all its values, as the file has them, are above 0. Such a frame
    counts, fails success and passes precision.
    """

    def frame_rules(self, truth: Boxes, hidden: Flags) -> FrameRules:
        missing = np.asarray(np.isnan(truth).any(axis=1))
        valid = has_box(truth) & (truth[:, :2] + self.origin > 0).all(axis=1) & ~hidden
        return FrameRules(
            absent=missing | hidden,
            valid=valid,
            counted=np.ones_like(valid),
            excused=~valid,
            repeats=~missing,
        )


OTB = Otb("OTB", origin=1)
LOOKALIKE = Benchmark("plain", origin=1)


@dataclass(frozen=True)
class Facts:
    """One target. Frames are the numbers in the image files' names."""

    annotated: range
    scored: range
    attributes: tuple[str, ...]
    no_start: tuple[range, ...]

    def fit(self, truth: Boxes) -> bool:
        """Whether that can be this target's truth, whole or trimmed to the scored frames."""
        return len(truth) in (len(self.annotated), len(self.scored))


def entries(folder: Path) -> list[Entry]:
    matches = ((_BOX_FILE.fullmatch(path.name), path) for path in sorted(folder.iterdir()))
    numbered = [(match[1], path) for match, path in matches if match]
    if len(numbered) > 1:  # Human4 has an empty file for a target that was withdrawn
        numbered = [pair for pair in numbered if pair[1].read_bytes().strip()] or numbered
    return [_entry(folder.name + (f"-{n}" if n else ""), path) for n, path in numbered]


def facts(name: str) -> Facts | None:
    table = _table()
    known = next((key for key in table["frames"] if name_key(key) == name_key(name)), None)
    if known is None:
        return None
    first, last = table["frames"][known]
    return Facts(
        annotated=range(first, last + 1),
        scored=range(table["scored_from"].get(known, first), last + 1),
        attributes=tuple(key for key, names in table["attributes"].items() if known in names),
        no_start=tuple(range(a, b + 1) for a, b in table["no_start"].get(known, ())),
    )


def subsets() -> dict[str, list[str]]:
    return {**_table()["subsets"], "otb100": list(_table()["frames"])}


def name_key(name: str) -> str:
    """Toolkits spell one target Jogging-1, jogging_1 or Jogging.1, and Human4-2 also Human4."""
    key = name.casefold().replace("_", "-").replace(".", "-")
    return "human4-2" if key == "human4" else key


def _entry(name: str, path: Path) -> Entry:
    known, read = facts(name), functools.cache(functools.partial(read_truth, path, OTB))
    attributes = functools.partial(_attributes, path.parent, known, read)
    return Entry(name, path.parent, attributes, functools.partial(_load, path.parent, known, read))


def _attributes(folder: Path, known: Facts | None, read: Callable[[], Boxes]) -> tuple[str, ...]:
    if (own := read_attributes(folder)) or known is None:
        return own
    try:
        return known.attributes if known.fit(read()) else ()
    except (ValueError, OSError):
        return known.attributes  # it scores 0, and leaving it out would raise their means


def _load(folder: Path, known: Facts | None, read: Callable[[], Boxes]) -> Sequence:
    truth = read().copy()
    clip = functools.partial(locate_clip, folder, len(truth))
    if known is None or not known.fit(truth):
        return Sequence(LOOKALIKE, truth, clip)
    skip = len(truth) - len(known.scored)
    clip = functools.partial(clip, skip=skip, numbers=known.scored)
    no_start = np.isin(known.scored, [frame for frames in known.no_start for frame in frames])
    return Sequence(OTB, truth[skip:], clip, no_start=no_start)


@functools.cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("otb.toml").read_text(encoding="utf-8"))
