"""Reading on a second thread, beside the work on what has been read."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Executor, wait
from contextlib import suppress
from typing import TypeVar

ItemT = TypeVar("ItemT")

#: Enough to even out the slow frames on either side.
USUAL_DEPTH = 6


class ReadAhead(Iterator[ItemT]):
    """The items of a generator, of which `reader` makes up to `depth` before they are asked for.

    The reader has one thread. Without it, or once it is shut down, each item is made on demand. An
    exception comes in its place among them. No item may be None. Close this after use.
    """

    def __init__(
        self, items: Generator[ItemT, None, None], reader: Executor | None, depth: int = USUAL_DEPTH
    ) -> None:
        self._items, self._reader, self._process = items, reader, os.getpid()
        self._coming = deque(
            [reader.submit(next, items, None) for _ in range(depth)] if reader else []
        )

    def __next__(self) -> ItemT:
        if not self._reader or not self._coming:
            return next(self._items)
        if os.getpid() != self._process:  # the thread is the parent's, and would never answer
            raise RuntimeError("a run with several threads cannot go on in a forked process")
        with suppress(RuntimeError):  # it has been shut down
            self._coming.append(self._reader.submit(next, self._items, None))
        if (item := self._coming.popleft().result()) is None:
            raise StopIteration
        return item

    def close(self) -> None:
        if os.getpid() == self._process:
            wait([coming for coming in reversed(self._coming) if not coming.cancel()])
            self._coming.clear()
            self._items.close()
