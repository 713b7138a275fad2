import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from clips import write_video
from scenes import Scene, drifting

BENCH = Path(__file__).parents[2] / "bench"


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    root, truth = tmp_path_factory.mktemp("drawn"), drifting(130, step=(0.8, 0.4))
    (root / "drift").mkdir()
    write_video(root / "drift/video.mp4", map(Scene().draw, truth))
    np.savetxt(root / "drift/groundtruth_rect.txt", np.add(truth, (1, 1, 0, 0)), "%.2f", ",")
    return root


def row(script, dataset, *options):
    command = [sys.executable, BENCH / script, dataset, "--seeds", "1", *options]
    lines = subprocess.check_output(command, text=True).splitlines()
    (found,) = [line for line in lines if line.startswith(f"| {dataset.name} |")]
    return [float(cell.split(",")[0]) for cell in found.split("|")[2:-1]]


def test_a_variant_is_set_against_the_stored_baseline(dataset, tmp_path):
    options = "--baseline", tmp_path / "base.json", "--cache", tmp_path, "--max-frames", "30"
    auc = row("accuracy.py", dataset, *options, "--save")[0]
    assert auc > 0.85
    assert json.loads(options[1].read_text())[dataset.name]["drift"] == pytest.approx(auc, abs=1e-3)
    never_held = "--tune", "keep_odds=99", "--tune", "regain_odds=99", "--tune", "guess_odds=99"
    worse, _, change, _ = row(
        "accuracy.py", dataset, *options, *never_held, "--method", "guided:memory=off"
    )
    assert change < -0.1
    assert change == pytest.approx(worse - auc, abs=2e-3)


def test_a_target_that_is_painted_out_is_missed_and_found(dataset):
    wrong, doubted, absent, found = row("confidence.py", dataset)
    assert max(wrong, doubted, absent) < 0.05
    assert found > 0.95
