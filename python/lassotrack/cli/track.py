"""`lassotrack track`."""

import itertools
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from lassotrack import pipeline
from lassotrack.cli.report import progress_bar, report
from lassotrack.formats.keyframes import Keyframe, read_keyframes
from lassotrack.formats.rows import number
from lassotrack.geometry import Box, check_box
from lassotrack.media import open_source
from lassotrack.pipeline.outputs import FORMATS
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
@click.option("--keyframes", metavar="KEYS.csv", help="Boxes in the columns frame,id,x,y,w,h.")
@click.option("--select", is_flag=True, help="Drag boxes on the frame --at, in a window.")
@click.option("--start", type=_FRAME, default=0, metavar="FRAME", help="First frame, from 0.")
@click.option("--end", type=_FRAME, metavar="FRAME", help="Last frame, included.")
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="FILE",
    help=".csv, .jsonl, .txt (MOT) or .xml (CVAT).  [default: standard output]",
)
@click.option(
    "--format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="Instead of the extension. For mot, -o may be a folder.",
)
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
    keyframes: str | None,
    select: bool,
    start: int,
    end: int | None,
    output: str,
    format: str | None,
    overlay: str | None,
    method: str,
    options: Sequence[str],
    seed: int,
    threads: int | None,
    quiet: bool,
) -> None:
    """Follow objects through SOURCE, a video file or a folder of images.

    Each object is tracked backwards from its first box, forwards from its last, and from both
    ends between two. --box, --at, --id and --option can be repeated.
    """
    if not (boxes or keyframes or select):
        raise click.UsageError("say what to track: --box X,Y,W,H, --keyframes FILE or --select")
    if select and (boxes or len(frames) > 1):
        raise click.UsageError("--select takes one --at, and no --box")
    settings = parse_options(method, dict(map(_name_and_value, options)))
    given = [_parse_box(text) for text in boxes]
    keys = [] if keyframes is None else read_keyframes(keyframes)
    for frame in frames:
        if frame < start or (end is not None and frame > end):
            raise click.UsageError(f"--at {frame} lies outside the range from --start to --end")
    opened = open_source(source)
    if select:
        from lassotrack.cli.selector import select_boxes

        given = select_boxes(opened, frames[0] if frames else start, names)
    added = _keyframes(given, frames, names, start, {key.id for key in keys})
    if select:
        click.echo(f"To repeat this without --select: {_as_options(added, bool(names))}", err=True)

    with progress_bar(quiet or (output == "-" and sys.stdout.isatty())) as progress:
        run = pipeline.track(
            opened,
            keyframes=[*keys, *added],
            start=start,
            end=end,
            method=method,
            seed=seed,
            threads=threads or min(_cores(), _MAX_DEFAULT_THREADS),
            progress=progress,
            **settings,
        )
        inputs = [Path(keyframes)] if keyframes else []
        summary = run.save(output, format=format, overlay=overlay, protect=inputs)
    if not quiet:
        report(run, summary, None if output == "-" else output, overlay)


def _parse_box(text: str) -> Box:
    """Four numbers, as typed or as Python prints them."""
    cells = re.split(r"\s*,\s*|\s+", text.strip().strip("()[]").strip())
    try:
        x, y, w, h = map(float, cells)
    except ValueError:
        raise click.UsageError(f"--box {text!r} must be four numbers: X,Y,W,H") from None
    return check_box((x, y, w, h))


def _name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise click.UsageError(f"--option {text!r} must be NAME=VALUE")
    return name.strip(), value.strip()


def _keyframes(
    boxes: Sequence[Box], frames: Sequence[int], names: Sequence[str], start: int, taken: set[str]
) -> list[Keyframe]:
    count = len(boxes)
    if len(frames) not in (0, min(1, count), count):
        raise click.UsageError(f"{len(frames)} --at for {count} --box: give one, or one for each")
    if len(names) not in (0, count):
        raise click.UsageError(f"{len(names)} --id for {count} --box: give one for each")
    if len(frames) != count:
        frames = [frames[0] if frames else start] * count
    free = (name for name in map(str, itertools.count(1)) if name not in taken)
    return list(map(Keyframe, frames, names or free, boxes))


def _as_options(keys: Sequence[Keyframe], named: bool) -> str:
    words = ["--at", str(keys[0].frame)]
    for key in keys:
        words += ["--box", ",".join(map(number, key.box)), *(("--id", key.id) if named else ())]
    return shlex.join(words)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
