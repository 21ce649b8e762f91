"""Sharing cells out among the workers of a Dask cluster."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from threading import Lock
from typing import cast
from uuid import uuid4

from braincurves.errors import InputError
from braincurves.evaluate import Evaluator, Failure, Outcome
from braincurves.plan import Cell
from braincurves.splits import Split
from braincurves.threads import one_thread
from braincurves.workers import working_order

try:
    from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker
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
        client = stack.enter_context(_connect(cluster)) if isinstance(cluster, str) else cluster
        name = f"braincurves-{uuid4().hex}"
        client.register_plugin(_Data(evaluator), name=name)
        stack.callback(client.unregister_worker_plugin, name)
        running = {
            client.submit(
                _evaluate, name, (cell, splits[cell.split]), pure=False, priority=-rank
            ): cell
            for rank, cell in enumerate(working_order(cells))
        }
        stack.callback(client.cancel, list(running))
        for future in as_completed(running):
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = Failure("its workers kept dying, most likely for lack of memory")
            yield running[future], outcome


def _connect(address: str) -> Client:
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one, or leave --scheduler out."
        ) from None


def _evaluate(name: str, job: tuple[Cell, Split]) -> Outcome | Failure:
    data = cast(_Data, get_worker().plugins[name])
    if data.version != version("braincurves"):
        raise InputError(f"A worker has another braincurves than {data.version}. Install that one.")
    with _ONE_CELL, one_thread():
        return data.evaluator(*job)
