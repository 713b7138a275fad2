import re
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

pytest.importorskip("sklearn")


def run(name, *arguments):
    script = Path(__file__).parents[1] / "examples" / name
    output = subprocess.check_output([sys.executable, script, *arguments], text=True)
    return [float(number) for number in re.findall(r"\d+\.\d+", output)]


def test_denoising_gains_five_decibels_and_inpainting_two(tmp_path):
    pytest.importorskip("PIL")
    noisy, denoised, local_means, inpainted = run("denoise.py", tmp_path)
    assert noisy == pytest.approx(20.17, abs=0.1)  # 20·log₁₀(255 / 25)
    assert denoised > noisy + 5
    assert inpainted > local_means + 2
    assert cv2.imread(tmp_path / "atoms.png").shape[:2] == (8 * 26, 32 * 26)


def test_gradient_descent_helps_on_the_digits():
    scores = run("digits.py")
    before, after = scores[::2], scores[1::2]
    assert min(after) > 0.97
    assert after[0] > before[0] + 0.02


def test_the_code_in_the_solvers_page_runs():
    page = (Path(__file__).parents[1] / "docs" / "solvers.md").read_text(encoding="utf-8")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    assert names["codes"].shape == (1797, 100)
    assert names["accuracy"] > 0.9
