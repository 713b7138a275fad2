import os
import re
import shutil
import subprocess
import sys
import time

import pytest

from clips import squares, write_video

pytest.importorskip("matplotlib")
HEADLESS = {
    name: value
    for name, value in os.environ.items()
    if name not in ("DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND")
}


@pytest.fixture
def command(tmp_path):
    clip = write_video(tmp_path / "clip.mp4", squares(5, lanes=2))
    return [sys.executable, "-m", "lassotrack", "track", clip, "--select", "--at", "2"]


@pytest.fixture
def display():
    pytest.importorskip("tkinter")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    with subprocess.Popen([*server, "-noreset"], stdout=subprocess.PIPE, text=True) as process:
        yield {**HEADLESS, "DISPLAY": f":{process.stdout.readline().strip()}"}
        process.terminate()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("backend", [{}, {"MPLBACKEND": "TkAgg"}])
def test_without_a_display_it_says_what_to_do(command, backend):
    done = subprocess.run(command, env=HEADLESS | backend, capture_output=True, text=True)
    assert done.returncode == 2
    assert re.fullmatch(r"lassotrack: .*needs a display.*--box X,Y,W,H.*\n", done.stderr)


def test_dragged_boxes_are_tracked_and_printed(command, display):
    def xdotool(*words):
        words = ["xdotool", *map(str, words)]
        return subprocess.check_output(words, env=display, text=True, timeout=60).split()

    def point(x, y):
        # The 96×64 frame is centred, and spans 7% to 98% of the height of a 10:7 canvas.
        width = int(xdotool("getwindowgeometry", window)[-1].split("x")[0])
        height = 0.7 * width
        scale = 0.91 * height / 64
        place = width / 2 + (x - 48) * scale, 0.07 * height + y * scale
        return "mousemove", "--window", window, *map(round, place)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=display, **pipes) as process:
        try:
            (window,) = xdotool("search", "--sync", "--onlyvisible", "--name", "frame 2")
            time.sleep(1)
            xdotool("windowfocus", "--sync", window)
            for x, y, undo in ((62, 12, False), (5, 5, True), (52, 36, False)):
                xdotool(*point(x, y), "mousedown", 1, *point(x + 16, y + 16), "sleep", 0.2)
                xdotool("mouseup", 1, *(("key", "BackSpace") if undo else ()))
            xdotool("key", "Return")
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert "--at 2 --box 62,12,16,16 --box 52,36,16,16\n" in err
    assert (process.returncode, len(out.splitlines())) == (0, 11)
