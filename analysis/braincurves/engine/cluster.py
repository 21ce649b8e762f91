"""Sharing cells out among the workers of a Dask cluster."""

import logging
from collections.abc import Generator, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from importlib.metadata import version
from threading import Lock
from typing import cast
from uuid import uuid4

from braincurves.core.errors import InputError
from braincurves.core.threads import one_thread
from braincurves.engine.evaluate import Evaluator, Failure, Outcome
from braincurves.engine.plan import Cell
from braincurves.engine.workers import working_order
from braincurves.protocol.splits import Split

try:
    from distributed import Client, Future, KilledWorker, WorkerPlugin, as_completed, get_worker
    from distributed.comm import CommClosedError
    from distributed.utils import silence_logging_cmgr
except ImportError:
    raise InputError("A cluster needs Dask. In the clone, run: pip install '.[cluster]'") from None

_CONNECT_SECONDS = 10
# A cell holds the interpreter's lock and its process's caches, so a process takes one at a time.
_ONE_CELL = Lock()


class _Data(WorkerPlugin):
    """The scheduler gives a plugin to each worker once, also to one that joins or restarts."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.version = evaluator, version("braincurves")


def evaluate_on_cluster(
    cells: Sequence[Cell], splits: Mapping[int, Split], evaluator: Evaluator, cluster: Client | str
) -> Generator[tuple[Cell, Outcome | Failure]]:
    """Each cell with its outcome, as it finishes. The data leaves the cluster at the end."""
    with ExitStack() as stack:
        client = cluster
        if isinstance(client, str):
            # Or a scheduler that goes away is announced by Dask's tracebacks, before our message.
            stack.enter_context(silence_logging_cmgr(logging.CRITICAL))
            client = stack.enter_context(_connect(client))
        name = f"braincurves-{uuid4().hex}"
        client.register_plugin(_Data(evaluator), name=name)
        running: dict[Future, Cell] = {}
        stack.callback(_withdraw, client, name, running)
        for rank, cell in enumerate(working_order(cells)):
            job = cell, splits[cell.split]
            running[client.submit(_evaluate, name, job, pure=False, priority=-rank)] = cell
        for future in as_completed(running, loop=client.loop):
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = Failure("its workers kept dying, most likely for lack of memory")
            except CancelledError, CommClosedError:
                raise InputError(
                    "The Dask scheduler has gone. Run the same command again, with a scheduler "
                    "or without: finished fits are kept."
                ) from None
            yield running[future], outcome


def _withdraw(client: Client, name: str, futures: Iterable[Future]) -> None:
    if client.status == "running":
        client.cancel(list(futures))
        client.unregister_worker_plugin(name)


def _connect(address: str) -> Client:
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one, or leave --scheduler out."
        ) from None


def _evaluate(name: str, job: tuple[Cell, Split]) -> Outcome | Failure:
    data = cast(_Data, get_worker().plugins[name])
    if data.version != version("braincurves"):
        raise InputError(f"A worker has another braincurves than {data.version}. Install that one.")
    with _ONE_CELL, one_thread():
        return data.evaluator(*job)
