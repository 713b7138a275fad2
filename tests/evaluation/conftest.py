import sys

import pytest


@pytest.fixture(autouse=True)
def without_matplotlib(request, monkeypatch):
    """Drawing takes longer than all the rest, so only the tests that ask for `plots` do it."""
    if "plots" not in request.fixturenames:
        monkeypatch.setitem(sys.modules, "matplotlib", None)


@pytest.fixture
def plots():
    pytest.importorskip("matplotlib")
