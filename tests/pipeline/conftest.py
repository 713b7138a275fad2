import pytest

from clips import SquareTracker


@pytest.fixture
def exact(monkeypatch):
    """Replace every method by one that is exactly right on `clips.squares`."""
    monkeypatch.setattr("lassotrack.trackers.multi.create", SquareTracker)
