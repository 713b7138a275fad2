import pytest

import lassotrack
from benchmarks import (
    Still,
    write_images,
)
from clips import squares
from lassotrack.evaluation import Method, evaluate
from lassotrack.evaluation.running import store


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
    monkeypatch.setattr(store, "code_digest", lambda *suffixes: "rebuilt")
    assert runs() == 3
