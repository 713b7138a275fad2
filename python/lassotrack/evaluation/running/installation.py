"""Tells apart two installations with one version number, as when a tracker is edited or refitted.

Every file of the package counts, whatever its kind, so a new one needs no mention here.
"""

import functools
import hashlib
from pathlib import Path

import lassotrack
from lassotrack import _native

_COMPILED = {".so", ".pyd", ".dll", ".dylib"}


def release() -> str:
    """Leaves out the compiled core, which each machine of a cluster may build for itself."""
    return f"{lassotrack.__version__}+{_digest(compiled=False)}"


def build() -> str:
    """The compiled core, and which of its CPU levels is in use: they round differently."""
    return f"{_native.LEVEL}+{_digest(compiled=True)}"


@functools.cache
def _digest(compiled: bool) -> str:
    files = {}
    for folder in lassotrack.__path__:  # an editable installation has two
        for path in Path(folder).rglob("*"):
            name = path.relative_to(folder)
            stray = any(part == "__pycache__" or part.startswith(".") for part in name.parts)
            if not stray and path.is_file() and bool(_COMPILED & {*path.suffixes}) == compiled:
                files[name.as_posix()] = hashlib.sha256(path.read_bytes()).hexdigest()
    return hashlib.sha256(ascii(sorted(files.items())).encode()).hexdigest()[:12]
