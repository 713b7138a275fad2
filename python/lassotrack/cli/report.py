"""What a tracking run shows on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from tqdm import tqdm

from lassotrack.pipeline import Stretch, Summary, Tracking
from lassotrack.pipeline.tracking import Progress

_MAX_LISTED = 50
# Without the counts: frames are passed more than once, so the total is not the video's length.
_BAR = "{l_bar}{bar}| {elapsed}<{remaining}, {rate_fmt}"


@contextmanager
def progress_bar(hidden: bool = False) -> Iterator[Progress]:
    """A bar that shows only on a terminal, and leaves no trace."""
    with tqdm(unit=" frames", leave=False, disable=hidden or None) as bar:

        def show(done: int, total: int | None) -> None:
            bar.total, bar.bar_format = total, _BAR if total else None
            bar.update(done - bar.n)

        yield show


def report(
    run: Tracking, summary: Summary, output: str | None, overlay: str | None, sheet: str | None
) -> None:
    frames = summary.frames
    lines = [
        f"{_count(summary.rows, 'row')}: {_count(len(run.ids), 'object')} on frames "
        f"{frames[0]} to {frames[-1]}" + (f", in {output}" if output else "")
    ]
    if overlay:
        lines.append(f"Overlay: {overlay}")
    if sheet:
        lines.append(f"Sheet: {sheet}")
    lines += summary.notes
    if summary.stretches:
        lines.append("Lost or doubtful (add a keyframe where the box is wrong):")
        longest = set(map(id, sorted(summary.stretches, key=len, reverse=True)[:_MAX_LISTED]))
        lines += [_describe(stretch) for stretch in summary.stretches if id(stretch) in longest]
        if shorter := len(summary.stretches) - len(longest):
            lines.append(f"  and {shorter} shorter: see the confidence and visible columns")
    else:
        lines.append("No stretch was lost or doubtful.")
    click.echo("\n".join(lines), err=True)


def _describe(stretch: Stretch) -> str:
    span = f"frames {stretch.first}-{stretch.last}" if len(stretch) > 1 else f"frame {stretch.last}"
    if stretch.lost in (0, len(stretch)):
        return f"  {stretch.id}: {span} {'lost' if stretch.lost else 'doubtful'}"
    return f"  {stretch.id}: {span} doubtful, lost on {stretch.lost} of them"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
