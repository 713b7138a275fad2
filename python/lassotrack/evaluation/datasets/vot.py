"""VOT: `<name>/groundtruth.txt`, whose rows are boxes, polygons, masks or status codes."""

import re
from functools import partial
from pathlib import Path

from lassotrack.evaluation.datasets.annotations import groundtruth_entries, read_truth
from lassotrack.evaluation.datasets.benchmark import Benchmark
from lassotrack.evaluation.datasets.clips import locate_clip
from lassotrack.evaluation.datasets.sequence import Entry, Sequence
from lassotrack.formats.table import Table

# The toolkit writes one of these alone on a row. 0 is a frame that the tracker was not given.
_STARTED, _FAILED = "1", "2"
_USE_THE_TOOLKIT = "Score it with the VOT toolkit, or give the results of an unsupervised run"


class Vot(Benchmark):
    vot_regions = True


VOT = Vot("VOT", origin=0)


class UnsupportedResults(ValueError):
    """Results that are not one pass in text. This holds for the experiment, not for one file."""


def entries(folder: Path) -> list[Entry]:
    return groundtruth_entries(folder, _load)


def check_result_names(name: str, files: list[Path]) -> None:
    """Name the cause, if these files of a sequence are the toolkit's in a form that is not read."""
    for path in files:
        if re.fullmatch(rf"{re.escape(name)}_\d{{8}}", path.stem):
            raise UnsupportedResults(
                f"{path} is from VOT's multi-start experiment, not one pass. {_USE_THE_TOOLKIT}"
            )
        if path.suffix.lower() == ".bin":
            raise UnsupportedResults(
                f"{path} is in the VOT toolkit's binary format. Convert it to .txt with "
                "read_trajectory and write_trajectory of vot.region.io"
            )


def check_one_pass(path: Path) -> bool:
    """Whether the VOT toolkit wrote this result file. One with a restart is refused."""
    table, started = Table(path), False
    for line, text in enumerate(table.lines, start=1):
        code = text.strip(' \t,;"')
        if code == _FAILED or (code == _STARTED and started):
            problem = f"code {code} marks a restart, as in VOT's supervised experiment"
            raise UnsupportedResults(f"{table.error(line, problem)}. {_USE_THE_TOOLKIT}")
        started |= code == _STARTED
    return started


def _load(path: Path) -> Sequence:
    truth = read_truth(path, VOT)
    return Sequence(VOT, truth, partial(locate_clip, path.parent, len(truth)))
