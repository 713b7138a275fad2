"""`lassotrack evaluate`"""

import re
from pathlib import Path
from typing import Any

import click

from lassotrack.trackers import DEFAULT_METHOD

_MAX_SEEDS = 1000


def _names(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def _seeds(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[int]:
    seeds: list[int] = []
    for text in _names(context, option, texts):
        match = re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", text)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not 0 < len(span) <= _MAX_SEEDS - len(seeds):
            raise click.BadParameter(f"{text!r}: give up to {_MAX_SEEDS} seeds, as 0,1,2 or 0-2")
        seeds += span
    return seeds or [0]


def _results(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> Any:
    return [
        tuple(text.split("=", 1)) if "=" in text and not Path(text).is_dir() else text
        for text in texts
    ]


@click.command()
@click.argument("dataset")
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="[NAME=]METHOD[:OPTION=VALUE,...]",
    help=f"A tracker to run; repeatable. With no --results, the default is {DEFAULT_METHOD}.",
)
@click.option(
    "--results",
    multiple=True,
    callback=_results,
    metavar="[NAME=]DIR",
    help="A tracker's boxes, DIR/<sequence>.txt, or an earlier boxes/; repeatable.",
)
@click.option("--subset", metavar="NAME|FILE", help="otb2013, tb50, otb100, or a file of names.")
@click.option(
    "--sequence",
    "sequences",
    multiple=True,
    callback=_names,
    metavar="NAME,...",
    help="Only these sequences; repeatable.",
)
@click.option(
    "--protocol",
    type=click.Choice(["ope", "tre", "sre"], case_sensitive=False),
    default="ope",
    show_default=True,
    help="One pass, 20 starts in time, or 12 perturbed first boxes.",
)
@click.option(
    "--seed",
    "seeds",
    multiple=True,
    callback=_seeds,
    metavar="N,...",
    help="Seeds to run, as 0,1,2 or 0-2; several give a mean and spread.  [default: 0]",
)
@click.option("--max-frames", type=click.IntRange(min=2), metavar="N", help="Cut sequences short.")
@click.option(
    "--jobs", type=click.IntRange(min=1), default=1, metavar="N", help="Processes to use."
)
@click.option("--scheduler", metavar="ADDRESS", help="Send the runs to this Dask cluster.")
@click.option("--per-sequence", is_flag=True, help="Print every sequence's scores too.")
@click.option(
    "--out", metavar="DIR", help="Write the report and boxes here; a rerun resumes there."
)
def evaluate(dataset: str, out: str | None, per_sequence: bool, **settings: Any) -> None:
    """Score trackers on a benchmark, with tables, plots and an HTML report.

    DATASET is a folder in the layout of OTB, VOT, GOT-10k, UAV123 or LaSOT, or one that holds a
    video or images with a box file. Without --out, the tables are printed and nothing is written.

    \b
    lassotrack evaluate OTB100 --subset otb2013 --method mjdl \\
        --method frozen=mjdl:learning_rate=0 --results Struck --out report
    """
    from lassotrack import evaluation

    try:
        report = evaluation.evaluate(dataset, out=out, progress=True, **settings)
    except KeyboardInterrupt as interrupt:
        if out is not None:
            interrupt.add_note("the same command resumes after the runs that finished")
        raise
    click.echo(report.text(per_sequence))
    if out is not None:
        click.echo(f"\nReport: {Path(out, 'report.html')}")
    if report.failures:
        tracker, sequence, reason = report.failures[0]
        count = len(report.failures)
        raise ValueError(f"{count} failed and scored 0, first {tracker} on {sequence}: {reason}")
