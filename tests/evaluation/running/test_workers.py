from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import lassotrack
from benchmarks import DiesOnBlack, Jitter, Still, write_images, write_otb
from lassotrack.evaluation import evaluate


@pytest.fixture
def boxes(tmp_path):
    data, methods = write_otb(tmp_path / "data"), [Jitter, "guided"]

    def run(name, **where):
        evaluate(data, methods, seeds=[0, 1], max_frames=4, out=tmp_path / name, **where)
        files = (tmp_path / name / "boxes").rglob("*.txt")
        found = {path.relative_to(tmp_path / name): path.read_text() for path in files}
        assert len(found) == 12
        return found

    return run


def test_processes_and_threads_give_the_serial_boxes(boxes):
    with ThreadPoolExecutor(2) as pool:
        assert boxes("serial") == boxes("jobs", jobs=2) == boxes("threads", executor=pool)


def test_a_dask_cluster_gives_the_serial_boxes(boxes):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        assert boxes("dask", scheduler=cluster.scheduler_address) == boxes("serial")
        assert cluster.scheduler.n_tasks == 12


@pytest.mark.parametrize("status", [0, 7])
def test_a_crash_costs_one_run(tmp_path, status):
    data = write_otb(tmp_path)
    write_images(data / "a/img", [np.zeros((64, 96, 3), np.uint8)], first=3)
    found = evaluate(data, {"T": partial(DiesOnBlack, status)}, jobs=2)["T"]
    assert found["failed"] == {"a": f"its process died with status {status}"}
    assert found["completed"]["success_rate"] == 1


def test_a_worker_of_another_version_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(lassotrack, "__version__", "99")
    with pytest.raises(ValueError, match=r"a worker has lassotrack .*, not 99"):
        evaluate(write_otb(tmp_path, "a"), Still, jobs=2)


def test_a_factory_that_cannot_be_sent_is_named(tmp_path):
    with pytest.raises(ValueError, match="local cannot be sent"):
        evaluate(write_otb(tmp_path, "a"), {"local": lambda: Still()}, jobs=2)
