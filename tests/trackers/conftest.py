import pytest

from lassotrack.trackers import METHODS
from scenes import Scene, drifting


@pytest.fixture(params=METHODS)
def method(request):
    return request.param


@pytest.fixture(scope="session")
def clip():
    """Twelve frames of a drifting target, and its boxes."""
    scene, truth = Scene(), drifting(12)
    return [scene.draw(box) for box in truth], truth
