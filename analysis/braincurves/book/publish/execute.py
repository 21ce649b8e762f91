"""Executing notebooks side by side, each in a kernel of this interpreter."""

import logging
import os
import signal
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import nbformat
import papermill
import zmq
from joblib import cpu_count
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.utils import run_sync
from nbclient.exceptions import DeadKernelError
from rich.text import Text

from braincurves.book.publish.scripts import Script, hide_paths
from braincurves.core.errors import InputError
from braincurves.core.files import write_text
from braincurves.core.progress import duration

_ENVIRONMENT = {"BRAINCURVES_BOOK": "1", "TF_CPP_MIN_LOG_LEVEL": "3"}
_QUICK_START = "import braincurves.core.startup as _startup; _startup.skip_full_collections()"


class _Kernels:
    """Starts the kernels of one build, and stops them all if it ends early."""

    def __init__(self, root: Path) -> None:
        started: list[AsyncKernelManager] = []
        self._started, self._stopped = started, False
        kernels = self

        class Manager(AsyncKernelManager):
            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                # With nowhere to look, python3 is this interpreter, whatever the user installed.
                self.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
                self.transport_encryption = "auto" if zmq.has("curve") else "disabled"
                options |= {"cwd": str(root), "env": os.environ | _ENVIRONMENT}
                await super().start_kernel(**options)
                started.append(self)
                if kernels._stopped:
                    await self.shutdown_kernel(now=True)
                    raise InterruptedError

        self.manager_class = Manager

    def stop(self) -> None:
        self._stopped = True
        for manager in self._started:
            if manager.has_kernel:
                run_sync(manager.signal_kernel)(signal.SIGTERM)


def execute_all(scripts: Mapping[Script, dict[str, Any]], root: Path) -> None:
    """Write each script's .ipynb. The first failure stops the others, and is raised."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # it also raises what it logs
    kernels = _Kernels(root)
    # A notebook with new parameters computes, and then counts on all the cores and memory.
    with ThreadPoolExecutor(1 if any(scripts.values()) else cpu_count()) as pool:
        in_order = sorted(scripts, key=lambda script: not script.trains)  # the slowest first
        jobs = [pool.submit(_execute, each, scripts[each], root, kernels) for each in in_order]
        try:
            for job in as_completed(jobs):
                print(job.result(), file=sys.stderr)
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            kernels.stop()
            raise


def _execute(script: Script, values: dict[str, Any], root: Path, kernels: _Kernels) -> str:
    """Returns what to tell the user: the time taken, and any warnings, which pages leave out."""
    name, start = script.path.relative_to(root), time.monotonic()
    try:
        notebook = papermill.execute_notebook(
            script.notebook,
            None,
            values,
            progress_bar=False,
            start_timeout=300,
            # Or a kernel logs, as an error, the interrupt that is part of an orderly shutdown.
            extra_arguments=["--log-level=CRITICAL", f"--IPKernelApp.code_to_run={_QUICK_START}"],
            kernel_manager_class=kernels.manager_class,
        )
    except DeadKernelError:
        raise InputError(
            f"The kernel of {name} died, most likely for lack of memory. "
            "Build that notebook alone, or with smaller sizes."
        ) from None
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(f"{name}: {error.evalue}") from None
        traceback = Text.from_ansi("\n".join(error.traceback)).plain
        raise InputError(f"{name} failed in this cell:\n\n{error.source}\n\n{traceback}") from None
    warnings = [
        output.text.rstrip()
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if output.get("name") == "stderr"
    ]
    hide_paths(notebook, values, root)
    write_text(script.executed, nbformat.writes(notebook))
    return "\n".join([f"Executed {name} in {duration(time.monotonic() - start)}", *warnings])
