import sys

import pytest

from benchmarks import write_otb


@pytest.fixture(autouse=True)
def without_matplotlib(request, monkeypatch):
    """Drawing takes longer than all the rest, so only the tests that ask for `plots` do it."""
    if "plots" not in request.fixturenames:
        monkeypatch.setitem(sys.modules, "matplotlib", None)


@pytest.fixture
def data(tmp_path):
    return write_otb(tmp_path / "data")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def plots():
    pytest.importorskip("matplotlib")
