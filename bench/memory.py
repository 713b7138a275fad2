"""Peak memory of `lassotrack track` with an overlay, at two lengths of video.

    python bench/memory.py [CASE...]

It prints a Markdown table; all cases take several minutes. The status is 1 if a run passes its
case's limit, or if the long run needs more than the short one and an allowance. That is 5%, or
going backwards one block of decoded frames.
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
# The short run fills the two blocks that going backwards holds. The long one is long enough for a
# leak of a hundredth of each 1080p picture to pass the allowance.
LENGTHS = 600, 6000
GROWTH_ALLOWED = 0.05
BLOCK_FRAMES, BLOCK_BYTES = 160, 128 << 20  # as docs/files.md promises


class Case(NamedTuple):
    method: str
    size: tuple[int, int]
    backward_share: float
    limit_mb: int

    def allowance_mb(self, short: float) -> float:
        """Going backwards, one block is decoded while another is freed. How much of that memory is
        used again varies, so the peak does too, by up to a block at any length."""
        block = min(BLOCK_FRAMES * 1.5 * self.size[0] * self.size[1], BLOCK_BYTES) / 1e6
        return max(GROWTH_ALLOWED * short, block if self.backward_share else 0)

    def fault(self, short: float, long: float) -> str | None:
        """What is wrong with these two peaks, in MB."""
        if max(short, long) >= self.limit_mb:
            return f"{max(short, long):.0f} MB is past the limit of {self.limit_mb} MB"
        if long - short > (allowed := self.allowance_mb(short)):
            return f"memory grew by {long - short:.0f} MB, where {allowed:.0f} MB is allowed"
        return None


CASES = {
    "mjdl": Case("mjdl", (640, 480), 0.0, 300),
    "vga": Case("guided", (640, 480), 0.0, 300),
    "1080p": Case("guided", (1920, 1080), 0.9, 600),
}


def film(path: Path, size: tuple[int, int], length: int) -> list[list[float]]:
    """Write the start of the demo scene, to and fro, and return the true boxes of one loop."""
    import itertools

    import av
    import cv2

    from lassotrack.demo import scene
    from lassotrack.media.source import Image

    shots = list(itertools.islice(scene.render(), min(length, LOOP // 2)))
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


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--frames", type=int, nargs=2, default=LENGTHS, metavar=("SHORT", "LONG"))
    arguments = parser.parse_args(argv)
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}: choose from {', '.join(CASES)}")
    print("| Method | Video | Tracked backwards | Short run | Long run |\n|---|---|---|---|---|")
    passed = True
    for name in arguments.cases or CASES:
        case, lengths = CASES[name], arguments.frames
        short, long = peaks = [peak_mb(case, length) for length in lengths]
        cells = [f"`{case.method}`", "{}×{}".format(*case.size), f"{case.backward_share:.0%}"]
        cells += [f"{n:,} frames: {peak:.0f} MB" for n, peak in zip(lengths, peaks, strict=True)]
        print(f"| {' | '.join(cells)} |", flush=True)
        if fault := case.fault(short, long):
            print(f"{name}: {fault}", file=sys.stderr)
            passed = False
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
