import re
import subprocess
import sys
import tomllib
from pathlib import Path

import cv2

from clips import squares

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]


def test_no_opencv_wheel_is_required():
    assert not [name for name in PROJECT["dependencies"] if "opencv" in name]


def test_every_dependency_has_a_floor_that_can_be_installed_and_tested():
    assert all(re.fullmatch(r"[\w-]+>=[\d.]+", name) for name in PROJECT["dependencies"])


def test_images_and_overlays_need_no_opencv(tmp_path):
    for index, image in enumerate(squares(4)):
        cv2.imwrite(str(tmp_path / f"{index}.jpg"), image)
    program = """
import sys
sys.modules["cv2"] = None
import lassotrack
assert not {"av", "PIL", "matplotlib", "sklearn"} & set(sys.modules)
import lassotrack.cli.demo, lassotrack.cli.evaluate
sys.exit(lassotrack.cli.main("track . --box 64,12,16,16 -o a.csv --overlay a.mp4".split()))
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 5
    assert (tmp_path / "a.mp4").stat().st_size > 1000
