"""What a tracking run shows on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from lassotrack.formats.wording import count
from lassotrack.pipeline import Stretch, Summary, Tracking
from lassotrack.pipeline.tracking import Progress

_MAX_DOUBTS = 50
# Without the counts: frames are passed more than once, so the total is not the video's length.
_BAR = "{l_bar}{bar}| {elapsed}<{remaining}, {rate_fmt}"


@contextmanager
def progress_bar(hidden: bool = False) -> Iterator[Progress]:
    """A bar that shows only on a terminal, and leaves no trace."""
    if hidden or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from tqdm import tqdm

    with tqdm(unit=" frames", leave=False) as bar:

        def show(done: int, total: int | None) -> None:
            bar.total, bar.bar_format = total, _BAR if total else None
            bar.update(done - bar.n)

        yield show


def report(
    run: Tracking, summary: Summary, output: str | None, overlay: str | None, sheet: str | None
) -> None:
    frames = summary.frames
    lines = [
        f"{count(summary.rows, 'row')}: {count(len(run.ids), 'object')} on frames "
        f"{frames[0]} to {frames[-1]}" + (f", in {output}" if output else "")
    ]
    if overlay:
        lines.append(f"Overlay: {overlay}")
    if sheet:
        lines.append(f"Sheet: {sheet}")
    lines += summary.notes
    lines += _listed(summary.stretches)
    click.echo("\n".join(lines), err=True)


def _listed(stretches: list[Stretch]) -> list[str]:
    """Every stretch that no column shows, such as a jump, among the first doubtful stretches."""
    if not stretches:
        return ["No stretch was lost or doubtful."]
    lines, doubts = ["To check, most suspect first (add a keyframe where the box is wrong):"], 0
    for stretch in stretches:
        doubt = not (stretch.jump or stretch.other or stretch.unboxed)
        doubts += doubt
        if not doubt or doubts <= _MAX_DOUBTS:
            lines.append(f"  {_describe(stretch)}")
    if doubts > _MAX_DOUBTS:
        more = doubts - _MAX_DOUBTS
        lines.append(f"  and {more} more lost or doubtful: see the confidence and visible columns")
    return lines


def _describe(stretch: Stretch) -> str:
    span = f"frames {stretch.first}-{stretch.last}" if len(stretch) > 1 else f"frame {stretch.last}"
    if stretch.other:
        return f"{stretch.id} and {stretch.other}: {span} with both boxes on one thing"
    if stretch.unboxed:
        return f"{stretch.id}: {span} in view, but given as gone"
    if stretch.jump_at is not None:
        return (
            f"{stretch.id}: {span} depend{'s' * (len(stretch) == 1)} on a jump of "
            f"{stretch.jump:.0f} px between frames {stretch.jump_at - 1} and {stretch.jump_at}"
        )
    if stretch.lost in (0, len(stretch)):
        return f"{stretch.id}: {span} {'lost' if stretch.lost else 'doubtful'}"
    return f"{stretch.id}: {span} doubtful, lost on {stretch.lost} of them"
