"""Reading on a second thread, beside the work on what has been read."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

ItemT = TypeVar("ItemT")

#: Enough to even out the slow frames on either side.
USUAL_DEPTH = 6


class ReadAhead(Iterator[ItemT]):
    """The items of a generator, of which up to `depth` are made before they are asked for.

    An exception comes in its place among them. No item may be None. Close this after use.
    """

    def __init__(self, items: Generator[ItemT, None, None], depth: int) -> None:
        self._items, self._process = items, os.getpid()
        self._reader = ThreadPoolExecutor(1, "lassotrack-reader")
        self._coming = deque(self._reader.submit(next, items, None) for _ in range(depth))

    def __next__(self) -> ItemT:
        if not self._coming:
            return next(self._items)
        if os.getpid() != self._process:  # the thread is the parent's, and would never answer
            raise RuntimeError("a run with several threads cannot go on in a forked process")
        self._coming.append(self._reader.submit(next, self._items, None))
        if (item := self._coming.popleft().result()) is None:
            raise StopIteration
        return item

    def close(self) -> None:
        if os.getpid() == self._process:
            self._reader.shutdown(cancel_futures=True)
            self._coming.clear()
            self._items.close()
