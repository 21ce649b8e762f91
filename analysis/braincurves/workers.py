"""Sharing cells out among local processes."""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from threading import Thread

import psutil
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor, process_executor

from braincurves.errors import InputError, listing
from braincurves.evaluate import Evaluator, Failure, Outcome
from braincurves.plan import Cell
from braincurves.splits import Split
from braincurves.threads import ONE_THREAD, one_thread

WORKER_BYTES = 400e6
_SECONDS_WORTH_A_WORKER = 2.0

_evaluator: Evaluator  # in a worker process


def count_workers(cells: Sequence[Cell], jobs: int | None) -> int:
    """As many as asked for, or as the cores and the work justify, but only as many as fit."""
    memory = psutil.virtual_memory()
    peak = WORKER_BYTES + max(cell.cost.bytes for cell in cells)
    if peak > memory.total:
        raise _too_large(cells, memory.total)
    worthwhile = sum(cell.cost.seconds for cell in cells) / _SECONDS_WORTH_A_WORKER
    wanted = jobs or min(cpu_count(only_physical_cores=True), worthwhile)
    return max(1, int(min(wanted, len(cells), memory.available / peak)))


def _too_large(cells: Sequence[Cell], memory: float) -> InputError:
    over = [cell for cell in cells if WORKER_BYTES + cell.cost.bytes > memory]
    first = min(over, key=lambda cell: cell.n_train)
    fitting = [cell.n_train for cell in cells if cell.n_train < first.n_train]
    return InputError(
        f"{first.model.name} needs about {(WORKER_BYTES + first.cost.bytes) / 1e9:,.0f} GB at a "
        f"training size of {first.n_train:,}, and this machine has {memory / 1e9:,.0f}. Give "
        f"{f'--sizes up to {max(fitting)}' if fitting else 'smaller --sizes'}, leave out "
        f"{listing(dict.fromkeys(cell.model.name for cell in over))}, or use a --scheduler."
    )


def working_order(cells: Sequence[Cell]) -> list[Cell]:
    """Split by split, so that an interrupted run has whole curves. Small sizes fill in last."""
    return sorted(cells, key=lambda cell: (cell.split, -cell.n_train, -cell.cost.seconds))


def evaluate_cells(
    cells: Sequence[Cell], splits: Mapping[int, Split], evaluator: Evaluator, n_workers: int
) -> Generator[tuple[Cell, Outcome | Failure]]:
    """Each cell with its outcome, as it finishes. Closing the iterator stops the workers."""
    queue = _Queue(cells)
    if n_workers == 1:
        cell = None
        with one_thread():
            while cell := queue.take(after=cell):
                yield cell, evaluator(cell, splits[cell.split])
        return

    workers = [_Worker(evaluator) for _ in range(n_workers)]
    running: dict[Future, tuple[_Worker, Cell]] = {}
    retried: set[Cell] = set()

    def start(worker: _Worker, cell: Cell | None) -> None:
        if cell:
            running[worker.submit(cell, splits[cell.split])] = worker, cell

    try:
        for worker in workers:
            start(worker, queue.take(after=None))
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, cell = running.pop(future)
                try:
                    outcome = future.result()
                except BrokenExecutor:
                    if cell not in retried:
                        retried.add(cell)
                        start(worker, cell)
                        continue
                    outcome = Failure("its worker died twice, most likely for lack of memory")
                start(worker, queue.take(after=cell))
                yield cell, outcome
    finally:
        for worker in workers:
            worker.stop()


class _Queue:
    """Keeps a worker on its batch, so that the work which cells share is done once."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._batches: dict[tuple, deque[Cell]] = {}
        for cell in working_order(cells):
            self._batches.setdefault(cell.batch, deque()).append(cell)
        self._untouched = deque(self._batches.values())

    def take(self, after: Cell | None) -> Cell | None:
        if after and self._batches[after.batch]:
            return self._batches[after.batch].popleft()
        if self._untouched:
            return self._untouched.popleft().popleft()
        fullest = max(self._batches.values(), key=lambda b: sum(c.cost.seconds for c in b))
        return fullest.popleft() if fullest else None


class _Worker:
    """One process that receives the data once, and is replaced if it dies."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._process = self._new_process()

    def submit(self, cell: Cell, split: Split) -> Future:
        try:
            return self._process.submit(_evaluate, cell, split)
        except BrokenExecutor:
            self._process = self._new_process()
            return self._process.submit(_evaluate, cell, split)

    def stop(self) -> None:
        self._process.shutdown(kill_workers=True)

    def _new_process(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(
            1, initializer=_set_up, initargs=(self._evaluator, os.getpid()), env=ONE_THREAD
        )


def _set_up(evaluator: Evaluator, parent: int) -> None:
    global _evaluator
    _evaluator = evaluator
    # Loky takes growth by 300 MB, such as TensorFlow or a kernel matrix, for a leak, and restarts
    # the worker. It has no public setting for that.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    Thread(target=_leave_with, args=(parent,), daemon=True).start()


def _leave_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers, so they watch for it."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def _evaluate(cell: Cell, split: Split) -> Outcome | Failure:
    return _evaluator(cell, split)
