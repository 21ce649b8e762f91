"""Sharing cells out among local processes."""

import os
import pickle
import signal
import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from math import inf
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any

import cloudpickle
import psutil
from joblib.externals.loky.backend import get_context

from braincurves.core.errors import InputError
from braincurves.core.startup import skip_full_collections
from braincurves.core.threads import ONE_THREAD, one_thread
from braincurves.engine.budget import Budget
from braincurves.engine.evaluate import Evaluator, Failure, Outcome
from braincurves.engine.plan import Cell
from braincurves.protocol.splits import Split


def working_order(cells: Sequence[Cell]) -> list[Cell]:
    """Split by split, so that an interrupted run has whole curves. Small sizes fill in last."""
    return sorted(cells, key=lambda cell: (cell.split, -cell.n_train, -cell.cost.seconds))


def evaluate_cells(
    cells: Sequence[Cell], splits: Mapping[int, Split], evaluator: Evaluator, budget: Budget
) -> Generator[tuple[Cell, Outcome | Failure]]:
    """Each cell with its outcome, as it finishes. Closing the iterator stops the workers."""
    queue = _Queue(cells)
    if budget.n_workers == 1:
        cell = None
        with one_thread():
            while cell := queue.take(after=cell):
                yield cell, evaluator(cell, splits[cell.split])
        return

    workers = [_Worker(evaluator) for _ in range(budget.n_workers)]
    running: dict[Any, tuple[_Worker, Cell]] = {}
    retried: set[Cell] = set()

    def start(worker: _Worker, cell: Cell) -> None:
        running[worker.submit(cell, splits[cell.split])] = worker, cell

    def admit(worker: _Worker, after: Cell | None) -> None:
        """Give it a cell that fits beside those that run. Alone, any cell is admitted."""
        taken = sum(queue.bytes(cell) for _, cell in running.values())
        if cell := queue.take(after, room=budget.cell_bytes - taken if running else inf):
            start(worker, cell)
        elif after:
            worker.stop()  # it still holds its last batch's arrays

    try:
        for worker in workers:
            admit(worker, after=None)
        while running:
            worker, cell = running.pop(wait(list(running))[0])
            try:
                outcome = worker.result()
            except EOFError, OSError:
                worker.stop()
                if cell not in retried:
                    retried.add(cell)
                    start(worker, cell)
                    continue
                outcome = Failure("its worker died twice, most likely for lack of memory")
            admit(worker, after=cell)
            for idle in {*workers} - {worker, *(busy for busy, _ in running.values())}:
                admit(idle, after=None)
            yield cell, outcome
    finally:
        for worker in workers:
            worker.stop()


class _Queue:
    """Keeps a worker on its batch, so that the work which cells share is done once."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._waiting: dict[tuple, deque[Cell]] = {}
        for cell in working_order(cells):
            self._waiting.setdefault(cell.batch, deque()).append(cell)
        self._untouched = dict.fromkeys(self._waiting)
        self._bytes = {key: max(c.cost.bytes for c in each) for key, each in self._waiting.items()}

    def bytes(self, cell: Cell) -> float:
        """Its batch's most, since a worker keeps what earlier cells of the batch made."""
        return self._bytes[cell.batch]

    def take(self, after: Cell | None, room: float = inf) -> Cell | None:
        batch = after.batch if after and after.batch in self._waiting else self._next_batch(room)
        if batch is None:
            return None
        self._untouched.pop(batch, None)
        cell = self._waiting[batch].popleft()
        if not self._waiting[batch]:
            del self._waiting[batch]
        return cell

    def _next_batch(self, room: float) -> tuple | None:
        """The first that fits and that nobody has begun, or else the one with most work left."""
        for batch in self._untouched:
            if self._bytes[batch] <= room:
                return batch
        return max(
            (batch for batch in self._waiting if self._bytes[batch] <= room),
            key=lambda batch: sum(cell.cost.seconds for cell in self._waiting[batch]),
            default=None,
        )


class _Worker:
    """One process that receives the data once, and starts anew if it has died or was stopped."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._process: Any = None

    def submit(self, cell: Cell, split: Split) -> Connection:
        """The connection on which its outcome will arrive, or which closes if it dies."""
        messages: list[object] = [(cell, split)]
        if self._process is None:
            # Unlike the standard library's, loky's processes do not run the user's script again.
            context = get_context("loky")
            self._connection, theirs = context.Pipe()
            self._process = context.Process(
                target=_serve, args=(theirs, os.getpid()), env=ONE_THREAD
            )
            self._process.start()
            theirs.close()
            messages.insert(0, self._evaluator)
        with suppress(OSError):  # it has died, as `result` will find
            for message in messages:
                self._connection.send_bytes(cloudpickle.dumps(message))
        return self._connection

    def result(self) -> Outcome | Failure:
        if isinstance(result := self._connection.recv(), Exception):
            raise result
        return result

    def stop(self) -> None:
        if self._process is not None:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(self._process.pid).kill()
            self._process.join()
            self._connection.close()
            self._process = None


def _serve(connection: Connection, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    skip_full_collections()
    Thread(target=_leave_with, args=(parent,), daemon=True).start()
    with suppress(EOFError, ConnectionError):
        evaluator = connection.recv()
        while message := connection.recv_bytes():
            try:
                connection.send(evaluator(*pickle.loads(message)))
            except InputError as error:
                connection.send(error)
            except (ImportError, AttributeError) as error:  # a model that does not unpickle here
                connection.send(Failure(f"{type(error).__name__}: {error}"))


def _leave_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers, so they watch for it."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
