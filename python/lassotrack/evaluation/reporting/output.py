"""The files in an evaluation's output folder."""

import importlib.util
import json
import tempfile
from pathlib import Path

from lassotrack.evaluation.files import folder_name, write_file
from lassotrack.evaluation.reporting.report import Report
from lassotrack.evaluation.running.experiment import Case
from lassotrack.evaluation.running.results import Seed, write_track


def check_output(out: Path, methods: list[str], inputs: list[Path]) -> None:
    """Find out before the runs, not after, whether the output can be written."""
    if out.exists() and not out.is_dir():
        raise ValueError(f"{out} is a file; the output is a folder")
    for method in methods:
        boxes = (out / "boxes" / folder_name(method)).resolve()
        for folder in inputs:
            if folder.resolve().is_relative_to(boxes):
                raise ValueError(f"{method} would overwrite the results in {folder}: rename it")
    try:
        tempfile.TemporaryFile(dir=next(p for p in (out, *out.parents) if p.exists())).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(out)) from None


def write_output(
    out: Path, report: Report, cases: list[Case], trackers: dict[str, list[Seed]], ran: list[str]
) -> None:
    """Boxes are written for the trackers in `ran`.

    The numbers go first, so that trouble with a picture cannot cost them.
    """
    text = json.dumps(report.summary, indent=1, allow_nan=False)
    write_file(out / "summary.json", f"{text}\n".encode())
    for case in cases:
        for (tracker, seed), outcomes in case.outcomes.items():
            if tracker not in ran or case.sequence is None:
                continue
            folder = out / "boxes" / folder_name(tracker)
            if len(trackers[tracker]) > 1:
                folder /= f"seed-{seed}"
            for trial, outcome in outcomes:
                write_track(folder, case.entry.name, case.sequence, trial, outcome)
    from lassotrack.evaluation.reporting.page import render_page  # loads Jinja2 and Pillow

    page = render_page(report, cases, {name: seeds[0] for name, seeds in trackers.items()})
    write_file(out / "report.html", page.encode(errors="replace"))
    if importlib.util.find_spec("matplotlib"):
        from lassotrack.evaluation.reporting.plots import write_plots

        write_plots(report, out / "plots")
    else:
        report.notes.append("For the plots as PNG and PDF: pip install 'lassotrack[plot]'")
