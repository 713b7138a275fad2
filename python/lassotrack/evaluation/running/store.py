"""Finished runs on disk, each under a digest of everything that decides its result."""

import hashlib
import io
import zipfile
from pathlib import Path

import numpy as np

from lassotrack.evaluation.files import write_file
from lassotrack.evaluation.running.installation import build
from lassotrack.evaluation.running.runs import Run, Track

_FORMAT = 1


class RunStore:
    """With no folder, or for a method with no version, nothing is kept."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def load(self, run: Run) -> Track | None:
        if (path := self._path(run)) is None:
            return None
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                return Track(arrays["boxes"], arrays["visible"], arrays["seconds"])
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
            return None  # missing or damaged: the run is made again

    def save(self, run: Run, track: Track) -> None:
        if (path := self._path(run)) is not None:
            buffer = io.BytesIO()
            np.savez(buffer, **vars(track))
            write_file(path, buffer.getvalue())

    def _path(self, run: Run) -> Path | None:
        if self._folder is None or run.method.version is None:
            return None
        method = (run.method.name, run.method.version, run.seed)
        identity = (_FORMAT, run.release, build(), method, run.clip, run.trial)
        return self._folder / f"{hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]}.npz"
