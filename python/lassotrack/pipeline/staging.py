"""Output files that never replace an input, and replace an earlier result only on success."""

import errno
import itertools
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from lassotrack.base.files import naming


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Refuse outputs that are inputs or each other, under any name, link or letter case."""
    taken = {_identity(path): f"the input {path}" for path in inputs}
    for path in outputs:
        identity = _identity(path)
        if identity in taken:
            raise ValueError(f"the output {path} would overwrite {taken[identity]}")
        taken[identity] = f"the other output {path}"
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "is a folder, not a file", str(path))
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "is write-protected", str(path))


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def partial_names(path: Path, suffix: str) -> Iterator[Path]:
    """NAME.partial, NAME.partial-2 and so on: an earlier partial result is a result too."""
    for attempt in itertools.count(1):
        mark = ".partial" if attempt == 1 else f".partial-{attempt}"
        yield path.with_name(path.name.removesuffix(suffix) + mark + suffix)


class Staged:
    """A file that is written as NAME.partial.EXT. Pipes and devices are written directly."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._direct = is_stream(path)
        self._target = self.working = path if self._direct else Path(os.path.realpath(path))
        with naming(path):
            self.file = path.open("ab", buffering=0) if self._direct else self._create()

    def _create(self) -> BinaryIO:
        for name in partial_names(self._target, self._target.suffix):
            self.working = name
            with suppress(FileExistsError):
                return self.working.open("xb", buffering=0)
        raise AssertionError

    def commit(self) -> Path:
        """Put the file in its place."""
        with naming(self.path), self.file:
            if not self._direct:
                os.fsync(self.file.fileno())  # some file systems report a full disk only now
        if not self._direct:
            with suppress(OSError):
                shutil.copymode(self._target, self.working)
            os.replace(self.working, self._target)
        return self.path

    def salvage(self) -> Path:
        """Keep an incomplete file, in its place if that is free, and return where it is."""
        self.file.close()
        if self._direct:
            return self.path
        if self._target.exists():
            return (
                self.working if self.path.is_symlink() else self.path.with_name(self.working.name)
            )
        os.replace(self.working, self._target)
        return self.path

    def discard(self) -> None:
        self.file.close()
        if not self._direct:
            self.working.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """A pipe or a device. /dev/stdout is one even when the shell has sent it to a file."""
    if path.exists() and path.absolute().parent in (Path("/dev"), Path("/dev/fd")):
        return not path.is_dir()
    return path.exists() and not path.is_file() and not path.is_dir()
