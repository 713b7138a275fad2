import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "bench" / "keyframes.py"


def test_keyframes_beat_interpolation_and_two_runners_are_tracked(data_dir):
    command = [sys.executable, SCRIPT, data_dir, "--sequences", "MotorRolling"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| MotorRolling | 7 |" in done.stdout
    assert "614 rows" in done.stdout
    assert "overlay of 307 frames" in done.stdout
