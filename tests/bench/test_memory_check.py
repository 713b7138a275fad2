import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).parents[2] / "bench"

# In a process of its own, since a child's peak starts from its parent's.
SMALL_CHECK = """
import sys, memory
memory.CASES["small"] = memory.Case("guided", (160, 120), 0.9, 1000)
sys.exit(memory.main(["small", "--frames", "25", "40"]))
"""

LEAK = """
from lassotrack import Tracker
kept, prepared = [], Tracker._prepared
Tracker._prepared = lambda self, frame: kept.append(frame.repeat(20)) or prepared(self, frame)
"""


@pytest.mark.parametrize(
    ("name", "short", "long", "fault"),
    [
        ("1080p", 447, 507, None),
        ("1080p", 447, 590, "grew by 143 MB"),
        ("1080p", 590, 610, "past the limit"),
        ("vga", 108, 111, None),
        ("vga", 108, 118, "grew by 10 MB"),
    ],
)
def test_only_going_backwards_may_vary_by_a_block(name, short, long, fault):
    found = runpy.run_path(str(BENCH / "memory.py"))["CASES"][name].fault(short, long)
    assert fault in found if fault else found is None


@pytest.mark.parametrize("leaks", [False, True])
def test_the_check_fails_on_a_tracker_that_keeps_its_frames(tmp_path, monkeypatch, leaks):
    (tmp_path / "sitecustomize.py").write_text(LEAK * leaks)
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{BENCH}", prepend=os.pathsep)
    run = subprocess.run([sys.executable, "-c", SMALL_CHECK], capture_output=True, text=True)
    assert (run.returncode, "small: memory grew" in run.stderr) == (leaks, leaks), run.stderr
