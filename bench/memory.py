"""Peak memory of `lassotrack track` with an overlay, at two lengths of video.

    python bench/memory.py [CASE...]

It prints a Markdown table; all cases take several minutes. The status is 1 if a run
passes its case's limit, or the long one needs 5% more than the short one.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

LOOP = 250  # frames in the repeated clip, which is one GOP of x264's default length
GROWTH_ALLOWED = 1.05


class Case(NamedTuple):
    method: str
    size: tuple[int, int]
    lengths: tuple[int, int]
    backward_share: float
    limit_mb: int


CASES = {
    "mjdl": Case("mjdl", (640, 480), (500, 5000), 0.0, 300),
    "vga": Case("guided", (640, 480), (500, 5000), 0.0, 300),
    "1080p": Case("guided", (1920, 1080), (1000, 10000), 0.9, 600),
}


def film(path: Path, size: tuple[int, int], length: int) -> list[list[float]]:
    """Write the start of the demo scene, to and fro, and return the true boxes of one loop."""
    import itertools

    import av
    import cv2

    from lassotrack.demo import scene
    from lassotrack.media.source import Image

    shots = list(itertools.islice(scene.render(), LOOP // 2))
    shots += shots[::-1]
    with av.open(f"file:{path}", "w") as container:
        options = {"preset": "veryfast", "x264-params": f"keyint={LOOP}:scenecut=0"}
        stream = container.add_stream("libx264", rate=30, options=options)
        stream.width, stream.height = size
        packets = []
        for index, shot in enumerate(shots[:length]):
            image: Image = cv2.resize(shot.image, size)
            frame = av.VideoFrame.from_ndarray(image, format="bgr24")
            frame.pts = index
            packets += stream.encode(frame)
        packets += stream.encode(None)
        for offset, original in itertools.product(range(0, length, LOOP), packets):
            packet = av.Packet(bytes(original))
            packet.stream, packet.time_base = stream, original.time_base
            packet.pts, packet.dts = original.pts + offset, original.dts + offset
            packet.duration, packet.is_keyframe = 1, original.is_keyframe
            container.mux(packet)
    scale = (size[0] / scene.WIDTH, size[1] / scene.HEIGHT) * 2
    return [[value * by for value, by in zip(shot.box, scale, strict=True)] for shot in shots]


def peak_mb(case: Case, length: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        video, rows = Path(scratch, "video.mp4"), Path(scratch, "boxes.csv")
        # A child's peak starts from its parent's, so this process must stay small.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            truth = pool.submit(film, video, case.size, length).result()
        at = int(case.backward_share * length)
        command = [sys.executable, "-m", "lassotrack", "track", str(video), "--quiet"]
        command += ["--box", ",".join(map(str, truth[at % LOOP])), "--at", str(at)]
        command += ["--method", case.method]
        command += ["--end", str(length - 1), "-o", str(rows), "--overlay", f"{scratch}/out.mp4"]
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        if status or len(rows.read_text().splitlines()) != length + 1:
            sys.exit(f"the run on {length} frames did not finish")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--frames", type=int, nargs=2, metavar=("SHORT", "LONG"))
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}: choose from {', '.join(CASES)}")
    print("| Method | Video | Tracked backwards | Short run | Long run |\n|---|---|---|---|---|")
    passed = True
    for case in map(CASES.__getitem__, arguments.cases or CASES):
        lengths = arguments.frames or case.lengths
        short, long = peaks = [peak_mb(case, length) for length in lengths]
        cells = [f"`{case.method}`", "{}×{}".format(*case.size), f"{case.backward_share:.0%}"]
        cells += [f"{n:,} frames: {peak:.0f} MB" for n, peak in zip(lengths, peaks, strict=True)]
        print(f"| {' | '.join(cells)} |", flush=True)
        passed &= max(peaks) < case.limit_mb and long <= GROWTH_ALLOWED * short
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
