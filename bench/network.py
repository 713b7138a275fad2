"""The box network in the core, against the same network in ONNX Runtime and PyTorch.

    pip install torch onnx onnxruntime
    python bench/network.py

Each runs on one thread, with random weights. Our time also includes cutting the view from a frame.
"""

import io
import timeit
import warnings
from collections.abc import Callable

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from fitting.box_network import VIEW, BoxNetwork, Dictionary
from lassotrack import _native
from lassotrack.base.frames import Frame
from lassotrack.geometry.poses import Pose
from lassotrack.trackers.guided import GuidedOptions
from lassotrack.trackers.guided.models import Models
from tables import print_table

OWN_EDGES = [-0.5, 0.5, -0.5, 0.5]


class OneFrame(nn.Module):
    """What is done for each frame, once the dictionary has been learned."""

    def __init__(self, network: BoxNetwork, first: Tensor) -> None:
        super().__init__()
        self.network = network
        learned = network.dictionary(network.describe(first), torch.tensor([OWN_EDGES]))
        self.dictionary = Dictionary(*(each.detach() for each in learned))

    def forward(self, view: Tensor) -> tuple[Tensor, ...]:
        return self.network(self.network.describe(view), self.dictionary)[:3]


def session_of(model: OneFrame, view: Tensor) -> onnxruntime.InferenceSession:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model, (view,), file := io.BytesIO(), input_names=["view"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(file.getvalue(), options)


@torch.no_grad()
def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    network, (first, view) = BoxNetwork().eval(), torch.rand(2, 1, 3, VIEW, VIEW)
    ours = _native.BoxNetwork({name: layer.array() for name, layer in network.layers.items()})
    model = OneFrame(network, first).eval()
    session, inputs = session_of(model, view), {"view": view.numpy()}
    planes = [each.reshape(3, -1).numpy() for each in (first, view)]
    np.testing.assert_allclose(
        ours.compare(planes[0], OWN_EDGES, planes[1])[0], session.run(None, inputs)[0][0], atol=1e-4
    )

    frame = Frame(np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8))
    pose = Pose.of_box((140, 100, 40, 40))
    models = Models.blank(pose, GuidedOptions())
    models.learn_box(ours, region := models.read(frame, pose), pose.box)
    calls: dict[str, Callable[[], object]] = {
        "lassotrack": lambda: models.fit_box(ours, region, pose.box),
        f"ONNX Runtime {onnxruntime.__version__}": lambda: session.run(None, inputs),
        f"PyTorch {torch.__version__}": lambda: model(view),
    }
    rounds = [[timeit.timeit(call, number=50) / 50 for call in calls.values()] for _ in range(15)]
    times = np.median(rounds, axis=0)
    print_table(
        ["One frame", "ms", "× our time"],
        (
            [name, f"{1000 * time:.2f}", f"{time / times[0]:.2f}"]
            for name, time in zip(calls, times, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
