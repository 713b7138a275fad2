"""Our trackers beside other libraries': the same frames, in the same run, on one thread.

python bench/compare.py DATASET --method guided --method paper=mjdl:preset=paper --peer CSRT
"""

import os

# The thread pools read these when their libraries load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import dataclasses
from pathlib import Path

import cv2

from lassotrack.evaluation import Report, evaluate
from lassotrack.evaluation.reporting.report import Grid
from lassotrack.evaluation.running.methods import parse_method
from lassotrack.trackers import DEFAULT_METHOD
from peers import NEURAL_PEERS, PEERS, peer


def speed_table(report: Report) -> Grid:
    reference = report["CSRT"]["fps"] if "CSRT" in report else None
    rows = []
    for name, scores in report.items():
        fps = scores["fps"]
        accuracy = [f"{scores[key]:.3f}" for key in ("auc", "precision")]
        ratio = f"{fps / reference:.2f}" if fps and reference else "-"
        rows.append([name, *accuracy, f"{fps:.1f}" if fps else "-", ratio])
    return Grid(report.title, ["tracker", "AUC", "precision", "fps", "x CSRT"], rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("dataset")
    add("--method", action="append", help="as for `lassotrack evaluate`; repeatable")
    add("--peer", action="append", choices=[*PEERS, *NEURAL_PEERS, "none"], help="repeatable")
    add("--models", type=Path, metavar="DIR", help="the models of Nano and Vit")
    add("--subset", help="otb2013, tb50, otb100, or a file of names")
    add("--sequence", action="append", default=[], metavar="NAME,...")
    add("--max-frames", type=int, metavar="N", help="only the first N frames of each sequence")
    add("--seed", type=int, default=0)
    add("--per-sequence", action="store_true", help="print every sequence's scores too")
    add("--out", help="also write the summary, boxes, plots and report here")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    names = args.peer or [*PEERS, *(NEURAL_PEERS if args.models else ())]
    try:
        methods = [parse_method(text) for text in args.method or [DEFAULT_METHOD]]
        methods += [peer(name, args.models) for name in names if name != "none"]
        report = evaluate(
            args.dataset,
            # With no version nothing is reused, so all times come from this run.
            [dataclasses.replace(method, version=None) for method in methods],
            subset=args.subset,
            sequences=[name for text in args.sequence for name in text.split(",")],
            seeds=[args.seed],
            max_frames=args.max_frames,
            out=args.out,
            progress=True,
        )
    except (ImportError, OSError, ValueError) as error:
        parser.exit(2, f"{error}\n")
    details = report.breakdown("sequences") if args.per_sequence else []
    print(speed_table(report), *details, *report.failure_lines(), *report.notes, sep="\n\n")
    return 2 if report.failures else 0


if __name__ == "__main__":
    raise SystemExit(main())
