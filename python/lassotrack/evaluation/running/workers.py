"""Ways to carry out runs. Each yields `(position in the list, outcome)` as runs finish."""

import importlib
import multiprocessing
import pickle
import signal
import sys
from collections.abc import Generator
from concurrent.futures import Executor, as_completed
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from lassotrack.evaluation.running.runs import Outcome, Run, execute

Finished = Generator[tuple[int, Outcome], None, None]

_CONNECT_SECONDS = 10


def in_this_process(runs: list[Run]) -> Finished:
    yield from enumerate(map(execute, runs))


def on_executor(runs: list[Run], executor: Executor) -> Finished:
    futures = {}
    try:
        for position, run in enumerate(runs):
            futures[executor.submit(execute, run)] = position
        for future in as_completed(futures):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = f"the executor failed: {type(error).__name__}: {error}"
            yield futures[future], outcome
    finally:
        for future in futures:
            future.cancel()


def on_dask(runs: list[Run], address: str) -> Finished:
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise ValueError("a scheduler needs Dask: pip install 'lassotrack[dask]'") from None
    with distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
        if runs and not client.nthreads():
            print(f"The scheduler at {address} has no workers yet; waiting.", file=sys.stderr)
        yield from on_executor(runs, client.get_executor(pure=False))


def on_processes(runs: list[Run], jobs: int) -> Finished:
    """A tracker that ends its process, with whatever status, costs one run.

    `ProcessPoolExecutor` would lose them all, and pebble 5.2 waits for ever after `exit(0)`.
    """
    for method in {run.method.name: run.method for run in runs}.values():
        try:
            pickle.dumps(method)
        except (pickle.PicklingError, AttributeError, TypeError):
            raise ValueError(
                f"{method.name} cannot be sent to other processes: define it at the top of a module"
            ) from None
    waiting = list(enumerate(runs))[::-1]
    processes: dict[Any, Any] = {}  # by connection
    busy: dict[Any, int] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                idle = next((pipe for pipe in processes if pipe not in busy), None)
                pipe = idle or _start_worker(processes)
                busy[pipe], run = waiting.pop()
                with suppress(ConnectionError):  # it has died, which `recv` reports
                    pipe.send(run)
            ready: list[Any] = wait(list(busy))
            for pipe in ready:
                try:
                    outcome = pipe.recv()
                except (EOFError, ConnectionError):
                    outcome = f"its process died with status {_stop(pipe, processes.pop(pipe), 5)}"
                yield busy.pop(pipe), outcome
    finally:
        for pipe, process in processes.items():
            _stop(pipe, process, 0 if pipe in busy else 5)


def _start_worker(processes: dict[Any, Any]) -> Any:
    # Not fork: the caller may hold threads, as OpenCV and BLAS do.
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,))
    process.start()
    theirs.close()
    processes[ours] = process
    return ours


def _stop(pipe: Connection, process: Any, patience: float) -> Any:
    pipe.close()
    process.join(patience)
    process.kill()
    process.join()
    return process.exitcode


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(execute(pipe.recv()))
