import subprocess
import sys
from pathlib import Path

import cv2
import pytest

from benchmarks import write_otb

SCRIPT = Path(__file__).parents[2] / "bench" / "compare.py"


def compare(tmp_path, *options):
    """The table's rows by tracker: AUC, precision, fps and the ratio to CSRT."""
    command = [sys.executable, SCRIPT, write_otb(tmp_path, "ab"), "--method", "ours=mjdl"]
    command += ["--sequence", "a", "--max-frames", "6", *options]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert "1 sequence, first 6 frames" in lines[0]
    return {name: cells for name, *cells in map(str.split, lines[2:])}


def test_without_peers(tmp_path):
    _, precision, _, ratio = compare(tmp_path, "--peer", "none")["ours"]
    assert (precision, ratio) == ("1.000", "-")


@pytest.mark.skipif(not hasattr(cv2, "TrackerCSRT"), reason="needs OpenCV's contrib wheel")
def test_peers_follow_the_square(tmp_path):
    pytest.importorskip("dlib")
    rows = compare(tmp_path)
    assert list(rows) == ["ours", "CSRT", "KCF", "dlib"]
    assert all(float(rows[name][0]) > 0.7 for name in ("CSRT", "KCF", "dlib"))
    assert rows["CSRT"][3] == "1.00"
