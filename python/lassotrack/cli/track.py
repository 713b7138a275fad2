"""`lassotrack track`."""

import csv
import dataclasses
import itertools
import os
import re
import shlex
import sys
from collections.abc import Sequence
from fractions import Fraction

import click

from lassotrack import pipeline
from lassotrack.cli.report import progress_bar, report
from lassotrack.formats.keyframes import keyframe_files
from lassotrack.formats.rows import Keyframe, KeyframeFile, numbers
from lassotrack.geometry import Box, check_box
from lassotrack.media import open_source
from lassotrack.pipeline.cvat_frames import load_keyframes
from lassotrack.pipeline.tracking import FORMATS
from lassotrack.trackers import DEFAULT_METHOD, parse_options

_FRAME = click.IntRange(min=0)
# Results do not depend on the number of threads, so the command takes what the machine has.
_MAX_DEFAULT_THREADS = 8


@click.command()
@click.argument("source")
@click.option("--box", "boxes", multiple=True, metavar="X,Y,W,H", help="An object, in pixels.")
@click.option(
    "--at",
    "frames",
    multiple=True,
    type=_FRAME,
    metavar="FRAME",
    help="The frame of all boxes, or one for each box.  [default: --start]",
)
@click.option(
    "--id",
    "names",
    multiple=True,
    metavar="NAME",
    help="One for each box. Boxes of the same name are one object.  [default: 1, 2, 3...]",
)
@click.option(
    "--label",
    "labels",
    multiple=True,
    metavar="CLASS",
    help="The class of all boxes, or one for each. With no box, of the objects in --keyframes.",
)
@click.option(
    "--classes",
    metavar="NAME,...",
    help="All labels, in the order of their numbers.  [default: a set's own, then as they come]",
)
@click.option(
    "--keyframes",
    metavar="FILE",
    help="A table of frame,id,x,y,w,h and perhaps label and visible; or CVAT XML, or MOT.",
)
@click.option("--select", is_flag=True, help="Drag boxes on the frame --at, in a window.")
@click.option("--start", type=_FRAME, default=0, metavar="FRAME", help="First frame, from 0.")
@click.option("--end", type=_FRAME, metavar="FRAME", help="Last frame, included.")
@click.option("--fps", metavar="RATE", help="Frames a second.  [default: a video's own, or 30]")
@click.option(
    "--cvat-frames",
    metavar="FIRST-LAST[/STEP]",
    help="The frames of the job or task in CVAT that MOT or XML is for, as 100-199/5 or 0-.",
)
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="FILE",
    help=".csv, .jsonl, .txt or .zip (MOT), or .xml (CVAT).  [default: standard output]",
)
@click.option(
    "--format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="Instead of the extension. For yolo and coco -o is a folder, and for mot it may be.",
)
@click.option(
    "--every", type=click.IntRange(min=1), default=1, metavar="N", help="Write each Nth frame."
)
@click.option(
    "--keep-doubtful", is_flag=True, help="In yolo and coco, keep frames that are not sure."
)
@click.option(
    "--sheet", metavar="FILE.jpg", help="Crops along each track, to check it at a glance."
)
@click.option("--sheet-at", metavar="FRAME,...", help="The frames that the sheet shows whole.")
@click.option("--overlay", metavar="FILE.mp4", help="A video with the boxes drawn on it.")
@click.option("--method", default=DEFAULT_METHOD, show_default=True, help="The tracker.")
@click.option("--option", "options", multiple=True, metavar="NAME=VALUE", help="Of the method.")
@click.option("--seed", type=int, default=0, show_default=True, help="For the method's randomness.")
@click.option("--threads", type=click.IntRange(min=1), help="[default: the cores, up to 8]")
@click.option("-q", "--quiet", is_flag=True, help="No progress bar and no summary.")
def track(
    *,
    source: str,
    boxes: Sequence[str],
    frames: Sequence[int],
    names: Sequence[str],
    labels: Sequence[str],
    classes: str | None,
    keyframes: str | None,
    select: bool,
    start: int,
    end: int | None,
    fps: str | None,
    cvat_frames: str | None,
    output: str,
    format: str | None,
    every: int,
    keep_doubtful: bool,
    sheet: str | None,
    sheet_at: str | None,
    overlay: str | None,
    method: str,
    options: Sequence[str],
    seed: int,
    threads: int | None,
    quiet: bool,
) -> None:
    """Follow objects through SOURCE: a video file, a folder of images, or - for a piped video.

    Each object is tracked backwards from its first box, forwards from its last, and from both
    ends between two. --box, --at, --id, --label and --option can be repeated.
    """
    if not (boxes or keyframes or select):
        raise click.UsageError("say what to track: --box X,Y,W,H, --keyframes FILE or --select")
    if select and (boxes or len(frames) > 1):
        raise click.UsageError("--select takes one --at, and no --box")
    if select and source == "-":
        raise click.UsageError("--select needs to seek, so it cannot read standard input")
    settings = parse_options(method, dict(map(_name_and_value, options)))
    views = [] if sheet_at is None else _parse_frames(sheet_at)
    given = [_parse_box(text) for text in boxes]
    task = None if cvat_frames is None else _parse_range(cvat_frames)
    for frame in frames:
        if frame < start or (end is not None and frame > end):
            raise click.UsageError(f"--at {frame} lies outside the range from --start to --end")
    opened = open_source(source, None if fps is None else _parse_rate(fps))
    file = KeyframeFile([])
    if keyframes is not None:
        file = load_keyframes(keyframes, opened, start, end, task)
    if select:
        from lassotrack.cli.selector import select_boxes

        given = select_boxes(opened, frames[0] if frames else start, names)
    added = _keyframes(given, frames, names, labels, start, {key.id for key in file})
    if select:
        click.echo(f"To repeat this without --select: {_as_options(added, bool(names))}", err=True)

    with progress_bar(quiet or (output == "-" and sys.stdout.isatty())) as progress:
        run = pipeline.track(
            opened,
            keyframes=dataclasses.replace(file, keys=[*file, *added]),
            label=labels[0] if labels and not added else None,
            start=start,
            end=end,
            cvat_frames=task,
            method=method,
            seed=seed,
            threads=threads or min(_cores(), _MAX_DEFAULT_THREADS),
            progress=progress,
            **settings,
        )
        summary = run.save(
            output,
            format=format,
            overlay=overlay,
            sheet=sheet,
            sheet_at=views,
            every=every,
            keep_doubtful=keep_doubtful,
            classes=None if classes is None else _parse_names(classes),
            protect=keyframe_files(keyframes) if keyframes else [],
        )
    if not quiet:
        report(run, summary, None if output == "-" else output, overlay, sheet)


def _parse_box(text: str) -> Box:
    """Four numbers, as typed or as Python prints them."""
    cells = re.split(r"\s*,\s*|\s+", text.strip().strip("()[]").strip())
    try:
        x, y, w, h = map(float, cells)
    except ValueError:
        raise click.UsageError(f"--box {text!r} must be four numbers: X,Y,W,H") from None
    return check_box((x, y, w, h))


def _parse_frames(text: str) -> list[int]:
    try:
        return [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise click.UsageError(f"--sheet-at {text!r} must be frame numbers, as 60,140") from None


def _parse_names(text: str) -> list[str]:
    """As in a row of CSV, a name with a comma is quoted."""
    try:
        cells = next(csv.reader([text.strip().removesuffix(",")], skipinitialspace=True))
    except csv.Error:
        raise click.UsageError(f"--classes {text[:60]!r} must be names, as car,person") from None
    return [cell.strip() for cell in cells]


def _parse_range(text: str) -> range:
    found = re.fullmatch(r"(\d{1,15})-(\d{0,15})(?:/([1-9]\d{0,8}))?", text.replace(" ", ""))
    if not found:
        example = "as 100-199, 100-199/5 with a step, or 0- for the whole video"
        raise click.UsageError(f"--cvat-frames {text!r} must be FIRST-LAST, {example}")
    return range(int(found[1]), int(found[2]) + 1 if found[2] else sys.maxsize, int(found[3] or 1))


def _parse_rate(text: str) -> Fraction:
    numerator, _, denominator = text.partition("/")
    try:
        return Fraction(float(numerator) / float(denominator or 1))
    except (ValueError, ArithmeticError):
        raise click.UsageError(f"--fps {text!r} must be a number, as 25 or 30000/1001") from None


def _name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise click.UsageError(f"--option {text!r} must be NAME=VALUE")
    return name.strip(), value.strip()


def _keyframes(
    boxes: Sequence[Box],
    frames: Sequence[int],
    names: Sequence[str],
    labels: Sequence[str],
    start: int,
    taken: set[str],
) -> list[Keyframe]:
    count = len(boxes)
    if len(frames) not in (0, min(1, count), count):
        raise click.UsageError(f"{len(frames)} --at for {count} --box: give one, or one for each")
    if len(names) not in (0, count):
        raise click.UsageError(f"{len(names)} --id for {count} --box: give one for each")
    if len(labels) not in (0, 1, count):
        raise click.UsageError(
            f"{len(labels)} --label for {count} --box: give one, or one for each"
        )
    if len(frames) != count:
        frames = [frames[0] if frames else start] * count
    free = (name for name in map(str, itertools.count(1)) if name not in taken)
    each = labels if len(labels) == count else [labels[0] if labels else None] * count
    return list(map(Keyframe, frames, names or free, boxes, each))


def _as_options(keys: Sequence[Keyframe], named: bool) -> str:
    words = ["--at", str(keys[0].frame)]
    for key in keys:
        words += ["--box", numbers(key.box or ()), *(("--id", key.id) if named else ())]
    return shlex.join(words)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
