"""Runs every benchmark, and prints docs/benchmarks.md from the template beside this file.

    python bench/page.py DATA --models MODELS --work DIR > docs/benchmarks.md

It takes about 45 minutes on two idle cores. Each command's output is kept in DIR, so an interrupted
run resumes. Use an empty DIR after any change to the code.
"""

import argparse
import hashlib
import os
import platform
import re
import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import cv2
import jinja2

from lassotrack import _native

ROOT = Path(__file__).resolve().parents[1]


def machine() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{os.cpu_count()} cores of {processor[1] if processor else platform.machine()}, with the "
        f"`{_native.LEVEL}` build, Python {platform.python_version()}, "
        f"OpenCV {cv2.__version__} and PyAV {version('av')}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="holds varied, wild, otb, drone and published")
    add("--models", type=Path, required=True, help="of Nano and Vit")
    add("--work", type=Path, required=True, metavar="DIR")
    add("--cache", type=Path, metavar="DIR", help="keep decoded frames here; by default in --work")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    places = {"DATA": args.data, "MODELS": args.models}
    places |= {"FRAMES": args.cache or args.work / "frames", "RUNS": args.work / "runs"}

    def run(command: str) -> str:
        """The command as a reader would type it, and then what it printed."""
        kept = args.work / f"{hashlib.sha256(command.encode()).hexdigest()[:16]}.md"
        if not kept.exists():
            print(command, file=sys.stderr, flush=True)
            line = re.sub(
                "|".join(places), lambda m: shlex.quote(str(places[m[0]].resolve())), command
            )
            line = line.replace("python ", f"{shlex.quote(sys.executable)} ")
            kept.write_text(subprocess.check_output(line, shell=True, cwd=ROOT, text=True), "utf-8")
        return f"```sh\n{command}\n```\n\n{kept.read_text('utf-8').strip()}"

    template = jinja2.Template(Path(__file__).with_suffix(".md").read_text("utf-8"))
    print(template.render(run=run, machine=machine()))


if __name__ == "__main__":
    main()
