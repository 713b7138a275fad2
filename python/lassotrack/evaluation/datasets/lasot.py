"""LaSOT (Fan et al., CVPR 2019): `<class>/<name>/groundtruth.txt` beside two files of labels."""

from functools import partial
from pathlib import Path

from lassotrack.evaluation.datasets.annotations import groundtruth_entries, read_labels, read_truth
from lassotrack.evaluation.datasets.benchmark import Boxes, Flags, FrameRules
from lassotrack.evaluation.datasets.clips import locate_clip
from lassotrack.evaluation.datasets.otb import Otb
from lassotrack.evaluation.datasets.sequence import Entry, Sequence

_LABELS = ("full_occlusion.txt", "out_of_view.txt")


class Lasot(Otb):
    """Its toolkit is derived from OTB's, but a frame labelled absent fails precision too."""

    trims_results = True  # monkey-17 was shortened after results had been published
    reports_normalized_precision = True

    def frame_rules(self, truth: Boxes, hidden: Flags) -> FrameRules:
        rules = super().frame_rules(truth, hidden)
        return rules._replace(excused=rules.excused & ~hidden)


LASOT = Lasot("LaSOT", origin=1)


def entries(folder: Path) -> list[Entry]:
    is_labelled = any((folder / name).exists() for name in _LABELS)
    return groundtruth_entries(folder, _load) if is_labelled else []


def _load(path: Path) -> Sequence:
    truth = read_truth(path, LASOT)
    occluded, outside = (read_labels(path.with_name(name), len(truth)) for name in _LABELS)
    clip = partial(locate_clip, path.parent, len(truth))
    return Sequence(LASOT, truth, clip, hidden=occluded | outside)
