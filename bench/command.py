"""The wall time of `lassotrack track`, over that of a process that only decodes its video.

    python bench/command.py FOLDER

FOLDER holds a video.mp4, and its truth for the first and last frames. The processes take turns, and
each keeps its median.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from lassotrack.formats.boxes import read_boxes
from lassotrack.media import open_source
from lassotrack.media.raster import save_image
from tables import print_table

DECODE = """
import sys, av
with av.open(sys.argv[1]) as container:
    container.streams.video[0].codec_context.thread_count = 1
    for frame in container.decode(video=0):
        pass
"""


def seconds(arguments: list[str], folder: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    video = str((args.folder / "video.mp4").resolve())
    truth = read_boxes(args.folder / "groundtruth_rect.txt", origin=1)

    def track(*options: str, source: str = video, at: int = 0) -> list[str]:
        box = ",".join(map(str, truth[at]))
        return ["-m", "lassotrack", "track", source, "-q", f"--box={box}", f"--at={at}", *options]

    jobs = {
        "Decoding alone, with PyAV on one thread": ["-c", DECODE, video],
        "Tracking forwards, to CSV": track("-o", "rows.csv"),
        "Backwards from the last frame": track("-o", "rows.csv", at=len(truth) - 1),
        "Forwards, with the overlay": track("-o", "rows.csv", "--overlay", "out.mp4"),
        "To CVAT XML": track("-o", "rows.xml"),
        "With a contact sheet": track("-o", "rows.csv", "--sheet", "sheet.jpg"),
        "To a YOLO set of every frame": track("-o", "set", "--format", "yolo"),
        "From a folder of JPEG files": track("-o", "rows.csv", source="images"),
        "Only the first frame": track("-o", "rows.csv", "--end", "0"),
        "`evaluate`, with no report": ["-m", "lassotrack", "evaluate", str(args.folder.resolve())],
    }
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "images").mkdir()
        for frame in open_source(video).frames():
            with Path(scratch, "images", f"{frame.index}.jpg").open("wb") as file:
                save_image(file, frame.image, "JPEG", quality=90)
        rounds = [[seconds(job, scratch) for job in jobs.values()] for _ in range(args.repeats)]
    times = np.median(rounds, axis=0)
    height, width = frame.image.shape[:2]
    print_table(
        [f"{len(truth)} frames of {width}×{height}", "Seconds", "Over decoding"],
        ([job, f"{t:.2f}", f"{t / times[0]:.2f}"] for job, t in zip(jobs, times, strict=True)),
    )


if __name__ == "__main__":
    main()
