"""`python -m benchmarks.studies [PEOPLE...]`: the whole default study, on an idle machine.

With `--against DIR`, a checkout of another version is timed too. It writes studies.csv for the
manual, and a run that is stopped goes on where it was.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.cohorts import sparse_interaction
from benchmarks.tables import save_row

FIGURES = Path(__file__).with_name("studies.csv")
SCRATCH = Path("_build", "benchmarks")
TARGETS = {"continuous": "y", "two classes": "half"}


def command(n, target, *options):
    if not (path := SCRATCH / f"{n}.npz").exists():
        SCRATCH.mkdir(parents=True, exist_ok=True)
        X, y = sparse_interaction(n, seed=31)
        np.savez(path, X=X, y=y, half=(y > np.median(y)).astype(int))
    return [sys.executable, "-m", "braincurves", "run", path, "--target", target, *options]


def measured(n, target, checkout=None):
    """Seconds on the clock, and the most memory that all its processes held together."""
    out = SCRATCH / f"{n}-{target}{'-other' if checkout else ''}"
    record = out.with_suffix(".json")
    so_far = json.loads(record.read_text()) if record.exists() else {"seconds": 0, "bytes": 0}
    if (out / "report.html").exists():
        return so_far
    words = command(n, target, "--out", out, "--jobs", "2")
    path = {"PYTHONPATH": str(checkout / "analysis")} if checkout else {}
    process = psutil.Popen(words, stdout=subprocess.DEVNULL, env=os.environ | path)
    start = time.monotonic() - so_far["seconds"]
    while process.poll() is None:
        with suppress(psutil.Error):
            held = sum(each.memory_info().rss for each in [process, *process.children(True)])
            so_far = {"seconds": time.monotonic() - start, "bytes": max(held, so_far["bytes"])}
            record.write_text(json.dumps(so_far))
        time.sleep(0.5)
    assert process.returncode == 0
    return so_far


def on_the_clock(seconds):
    return f"{seconds:.0f} s" if seconds < 200 else f"{seconds / 60:.0f} min"


def figures(n, kind, checkout):
    plan = subprocess.check_output(command(n, TARGETS[kind], "--dry-run", "--jobs", "2"), text=True)
    ours = measured(n, TARGETS[kind])
    return {
        "people": f"{n:,}",
        "target": kind,
        "time": on_the_clock(ours["seconds"]),
        "memory": f"{ours['bytes'] / 1e9:.1f} GB",
        "--dry-run said": re.search(r"about (.* GB)", plan)[1],
        "0.2.0": on_the_clock(measured(n, TARGETS[kind], checkout)["seconds"]) if checkout else "",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("people", nargs="*", type=int, default=[3000, 10_000, 50_000, 100_000])
    parser.add_argument("--target", choices=TARGETS)
    parser.add_argument("--against", type=Path, metavar="DIR")
    options = parser.parse_args()
    for n in options.people:
        for kind in [options.target] if options.target else TARGETS:
            save_row(FIGURES, figures(n, kind, options.against), "people", "target")
