"""Reading on a second thread."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import lassotrack
from clips import square_box, squares, write_video
from lassotrack.media.ahead import ReadAhead
from lassotrack.media.video import VideoSource


@pytest.fixture
def reader():
    with ThreadPoolExecutor(1) as executor:
        yield executor


@pytest.mark.parametrize("depth", [0, 1, 4, 50])
def test_items_and_then_the_exception_come_in_order(reader, depth):
    def items():
        yield from range(1, 10)
        raise OSError("the tenth")

    found = []
    with closing(ReadAhead(items(), reader, depth)) as ahead, pytest.raises(OSError, match="tenth"):
        found.extend(ahead)
    assert found == list(range(1, 10))


def test_the_items_go_on_once_the_reader_is_shut_down(reader):
    with closing(ReadAhead((n for n in range(20)), reader, 3)) as ahead:
        first = next(ahead)
        reader.shutdown()
        assert [first, *ahead] == list(range(20))


def test_closing_stops_the_generator(reader):
    made = []

    def items():
        try:
            while True:
                made.append(1)
                yield 1
        finally:
            made.append("closed")

    with closing(ReadAhead(items(), reader, 3)) as ahead:
        next(ahead)
    assert made[-1] == "closed"
    assert len(made) <= 5


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "squares.mp4", squares(40, 2))


def test_one_thread_decodes_a_whole_run_and_ends_with_it(video, monkeypatch):
    """Several would each keep the memory of the pictures that they had decoded."""
    threads, decoded = set(), VideoSource._decoded

    def noted(*arguments):
        for item in decoded(*arguments):
            threads.add(threading.current_thread())
            yield item

    monkeypatch.setattr("lassotrack.media.video._MEMORY_BLOCK_FRAMES", 6)
    monkeypatch.setattr(VideoSource, "_decoded", noted)
    assert (
        len(list(lassotrack.track(video, keyframes=[(35, "1", square_box(35))], threads=2))) == 40
    )
    (thread,) = threads - {threading.main_thread()}
    assert not thread.is_alive()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
def test_a_child_forked_in_the_middle_of_a_run_does_not_hang(video):
    keys = [(0, str(lane), square_box(0, lane)) for lane in (0, 1)]
    expected = [row.box for row in lassotrack.track(video, keyframes=keys)]
    run = lassotrack.track(video, keyframes=keys, threads=2)
    found = [next(run).box for _ in range(6)]
    if (child := os.fork()) == 0:
        status = 1
        try:
            signal.alarm(30)
            with pytest.raises(RuntimeError, match="forked"):
                list(run)
            fresh = lassotrack.track(video, keyframes=keys, threads=2)
            status = [row.box for row in fresh] != expected
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert found + [row.box for row in run] == expected


def test_an_abandoned_run_lets_the_interpreter_exit(video):
    call = f"lassotrack.track({str(video)!r}, {square_box(0)}, threads=2)"
    code = f"import lassotrack; next(run := {call})"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
