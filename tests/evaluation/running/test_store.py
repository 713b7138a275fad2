import pytest

import lassotrack
from benchmarks import (
    Still,
    write_images,
)
from clips import squares
from lassotrack import _native
from lassotrack.evaluation import Method, evaluate
from lassotrack.evaluation.running import installation


def test_resuming_reuses_only_what_is_the_same(data, out, monkeypatch):
    made = []

    def factory():
        made.append(1)
        if len(made) == interrupt_at:
            raise KeyboardInterrupt
        return Still()

    def runs(version="1", **settings):
        made.clear()
        evaluate(data, Method("t", factory, version), out=out, **settings)
        return len(made)

    interrupt_at = 3
    with pytest.raises(KeyboardInterrupt):
        runs()
    interrupt_at = None
    assert [runs(), runs()] == [1, 0]
    next((out / "runs").iterdir()).write_bytes(b"PK\x03\x04 damaged")
    assert runs() == 1
    assert [runs("2"), runs(seeds=[1]), runs(max_frames=5), runs(None), runs(None)] == [3] * 5
    write_images(data / "a/img", squares(1, lanes=2))
    assert runs() == 1
    monkeypatch.setattr(lassotrack, "__version__", "99")
    assert runs() == 3
    monkeypatch.setattr(_native, "LEVEL", "another")
    assert runs() == 3


@pytest.mark.parametrize(
    ("name", "runs_again", "workers_must_match"),
    [
        ("trackers/guided/fitted.npz", True, True),
        ("trackers/a/new.kind", True, True),
        ("trackers/base.py", True, True),
        ("_native/_generic.abi3.so", True, False),
        ("_native/libcore.so.1", True, False),
        ("trackers/__pycache__/base.pyc", False, False),
        ("trackers/.base.py.swp", False, False),
    ],
)
def test_any_file_of_the_package_decides_whether_runs_are_reused(
    data, out, tmp_path, monkeypatch, name, runs_again, workers_must_match
):
    monkeypatch.setattr(lassotrack, "__path__", [*lassotrack.__path__, str(tmp_path / "package")])
    monkeypatch.setattr(installation, "_digest", installation._digest.__wrapped__)  # no cache
    path = tmp_path / "package" / name
    path.parent.mkdir(parents=True)
    made, releases = [], set()

    def factory():
        made.append(1)
        return Still()

    for content in b"old", b"new":
        made.clear()
        path.write_bytes(content)
        evaluate(data, Method("t", factory, "1"), out=out)
        releases.add(installation.release())
    assert len(made) == 3 * runs_again
    assert len(releases) == 1 + workers_must_match
