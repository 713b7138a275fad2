"""The script that trains the default tracker's networks, and the core against its PyTorch."""

import importlib
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import lassotrack
from clips import write_video
from lassotrack import _native
from lassotrack.trackers.guided.fitted import Fitted, shipped_arrays
from scenes import Scene, drifting, follow, texture

torch = pytest.importorskip("torch")
BENCH = Path(__file__).parents[2] / "bench"


@pytest.fixture(autouse=True)
def fitting(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    return lambda name: importlib.import_module(f"fitting.{name}")


@pytest.mark.parametrize("seed", range(4))
@torch.no_grad()
def test_the_core_computes_what_pytorch_does(fitting, seed):
    torch.manual_seed(seed)
    network = fitting("box_network").BoxNetwork().eval()
    for name, values in network.state_dict().items():
        if "normalisation" in name and values.ndim:
            values += 0.3 * torch.rand(values.shape) - 0.1
        elif name.endswith("convolution.weight"):
            values *= 10 if "votes" in name else 2
    pictures = np.float32([texture(seed + i, 64, 64, 5 + seed) / 255 for i in (0, 9)])
    views = torch.from_numpy(np.ascontiguousarray(pictures.transpose(0, 3, 1, 2)))
    edges = torch.tensor([[-0.5, 0.5, -0.5, 0.5]]) + 0.2 * torch.randn(4)
    dictionary = network.dictionary(network.describe(views[:1]), edges)
    expected = network(network.describe(views[1:]), dictionary)

    core = _native.BoxNetwork({name: layer.array() for name, layer in network.layers.items()})
    first, view = views.flatten(2).numpy()
    found, spreads, presence = core.compare(first, edges[0].tolist(), view)
    np.testing.assert_allclose(found, expected.edges[0], atol=2e-4)
    np.testing.assert_allclose(np.log(spreads), expected.log_spreads[0], atol=1e-3)
    np.testing.assert_allclose(presence, expected.presence[0], atol=1e-3)
    other = core.compare(view, edges[0].tolist(), view)[0]
    assert abs(np.subtract(other, found)).max() > 2e-3  # so the dictionary was tested too


@pytest.fixture
def data(tmp_path, fitting):
    """Two photographs in each dataset's own layout, and one sequence."""
    box = "<xmin>101</xmin><ymin>81</ymin><xmax>160</xmax><ymax>130</ymax>"
    for images, annotations, suffix in fitting("objects").DATASETS:
        images, annotations = tmp_path / "stills" / images, tmp_path / "stills" / annotations
        images.mkdir(parents=True), annotations.mkdir(parents=True)
        for seed in range(2):
            cv2.imwrite(images / f"{seed}.jpg", Scene(seed).draw((100, 80, 60, 50)))
            path = annotations / f"{seed}{suffix}"
            if suffix == ".png":
                mask = np.zeros((240, 320), np.uint8)
                cv2.imwrite(path, cv2.ellipse(mask, (130, 105), (30, 25), 0, 0, 360, 255, -1))
            elif suffix == ".xml":
                path.write_text(f"<annotation><object><bndbox>{box}</bndbox></object></annotation>")
            else:
                path.write_text("0 0.40625 0.4375 0.1875 0.2083\n")
    (folder := tmp_path / "video" / "drift").mkdir(parents=True)
    write_video(folder / "video.mp4", map(Scene().draw, truth := drifting(40)))
    np.savetxt(folder / "groundtruth_rect.txt", np.add(truth, (1, 1, 0, 0)), "%.2f", ",")
    return tmp_path


def test_the_script_writes_weights_that_the_tracker_runs_on(data):
    options = "stills video --work work --out out.npz --box-steps 2 --steps 20 --rounds 1"
    subprocess.run([sys.executable, BENCH / "fit.py", *options.split()], cwd=data, check=True)
    weights = dict(np.load(data / "out.npz"))
    assert {name: array.shape for name, array in weights.items()} == {
        name: array.shape for name, array in shipped_arrays().items()
    }
    tracker, truth = lassotrack.create(), drifting(3)
    tracker.fitted = Fitted.of(weights)
    results = follow(tracker, map(Scene().draw, truth), truth[0])
    assert np.isfinite([[*result.box, result.confidence] for result in results]).all()


def test_a_run_that_is_stopped_and_resumed_gives_the_same_weights(data, fitting, monkeypatch):
    training, objects = fitting("box_training"), fitting("objects")
    monkeypatch.setattr(training, "_CHECKPOINT", 2)
    monkeypatch.setattr(training, "_PAIRS", 4)
    cutouts = objects.Objects.kept_in(data, data / "stills", [data / "video" / "drift"])
    np.testing.assert_allclose(cutouts.sides[cutouts.sources < 0], [[60, 50]] * 16, atol=1.1)

    class Interrupted(fitting("pairs").Pairs):
        left = 3

        def batch(self, *arguments):
            if not self.left:
                raise InterruptedError
            self.left -= 1
            return super().batch(*arguments)

    pairs = fitting("pairs").Pairs(cutouts)
    whole = training.train(pairs, 0, 4, data / "whole.pt").arrays()
    with pytest.raises(InterruptedError):
        training.train(Interrupted(cutouts), 0, 4, data / "parts.pt")
    np.testing.assert_equal(training.train(Interrupted(cutouts), 0, 4, data / "parts.pt").arrays(), whole)
    assert (training.train(pairs, 1, 4, data / "other.pt").arrays()["stem"] != whole["stem"]).any()
