import numpy as np
import pytest
from PIL import Image

from benchmarks import (
    BOX,
    FAR,
    Still,
    scores,
    write_text,
)
from lassotrack.evaluation import evaluate


def test_plots(data, out, plots):
    write_text(data / "a/attributes.txt", "OCC")
    evaluate(data, {r"_$\bad$": Still}, out=out)
    assert len(list((out / "plots").iterdir())) == 8
    assert (out / "plots/success-by-attribute.png").read_bytes().startswith(b"\x89PNG")


def test_a_curve_is_drawn_where_its_values_are(tmp_path, out, plots):
    scores(tmp_path, [BOX] * 5, [BOX] * 4 + [FAR])
    evaluate(tmp_path / "data", results=tmp_path / "T", out=out)
    picture = np.asarray(Image.open(out / "plots/precision.png").convert("RGB"))
    column = picture[: len(picture) * 85 // 100, picture.shape[1] * 45 // 100].astype(int)
    grid = np.flatnonzero((np.ptp(column, axis=1) == 0) & (np.abs(column[:, 0] - 220) < 3))
    grid = grid[grid > len(picture) * 0.06]  # under the title
    curve = np.flatnonzero((column == (0xD5, 0x5E, 0)).all(axis=1)).mean()
    assert (grid.max() - curve) / np.ptp(grid) == pytest.approx(0.8, abs=0.01)
