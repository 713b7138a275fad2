"""Many objects on the same frames."""

import operator
import os
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from numbers import Integral
from typing import Any

from lassotrack.base.arrays import Image
from lassotrack.base.checks import MAX_OBJECTS, MAX_THREADS
from lassotrack.trackers import DEFAULT_METHOD, Result, Tracker, create


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Threads start as they are needed, and keep their buffers warm. A forked child has none of its
    parent's, and so gets a pool of its own."""
    return ThreadPoolExecutor(MAX_THREADS, "lassotrack")


class MultiTracker:
    """One tracker for each object, updated in parallel. Objects may come and go at any frame.

    Every object gets the track that it would get alone, whatever the number of threads. Up to
    `threads` objects are updated at a time, each on `threads_each` threads.
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        *,
        seed: int = 0,
        threads: int = 1,
        threads_each: int = 1,
        **options: Any,
    ) -> None:
        create(method, seed=seed, threads=threads, **options)  # refuses bad settings now
        self._settings = {"method": method, "seed": seed, "threads": threads_each, **options}
        self.threads = operator.index(threads)
        self._trackers: dict[Hashable, Tracker[Any, Any]] = {}
        self._highest_number = 0

    @property
    def ids(self) -> list[Hashable]:
        """The objects being followed, oldest first."""
        return list(self._trackers)

    def __len__(self) -> int:
        return len(self._trackers)

    def __contains__(self, id: Hashable) -> bool:
        return id in self._trackers

    def add(self, frame: Image, box: Any, id: Hashable | None = None) -> Hashable:
        """Start following `box` of `frame`; the next `update` takes the frame after it.

        Returns the id. If none is given it is 1, 2, 3…, above every number used so far.
        """
        if id is None:
            id = self._highest_number + 1
        if id in self._trackers:
            raise ValueError(f"there already is an object {id!r}: remove it first")
        if len(self._trackers) >= MAX_OBJECTS:
            raise ValueError(f"too many objects: the limit is {MAX_OBJECTS}")
        tracker = create(**self._settings)
        tracker.init(frame, box)
        self._trackers[id] = tracker
        if isinstance(id, Integral):
            self._highest_number = max(self._highest_number, int(id))
        return id

    def remove(self, id: Hashable) -> None:
        """Stop following an object. Its id may be given to another."""
        self._tracker(id)
        del self._trackers[id]

    def correct(self, frame: Image, box: Any, id: Hashable) -> None:
        """Say where an object is in the frame that was last given. What was learned is kept."""
        self._tracker(id).correct(frame, box)

    def update(self, frame: Image) -> dict[Hashable, Result]:
        """Each object's result on the next frame, oldest object first. A frame that is refused
        for one object changes none."""
        updates = {id: tracker._prepared(frame) for id, tracker in list(self._trackers.items())}
        workers = min(self.threads, len(updates))
        if workers < 2:
            return {id: update() for id, update in updates.items()}
        waiting, results = iter(updates.items()), {}

        def work() -> None:
            for id, update in waiting:
                results[id] = update()

        # The caller's thread works too, since it is already on a core.
        helpers = [_pool(os.getpid()).submit(work) for _ in range(workers - 1)]
        try:
            work()
        finally:
            wait(helpers)
        for helper in helpers:
            helper.result()
        return {id: results[id] for id in updates}

    def _tracker(self, id: Hashable) -> Tracker[Any, Any]:
        if id not in self._trackers:
            raise KeyError(f"there is no object {id!r}")
        return self._trackers[id]
