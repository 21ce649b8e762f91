"""`python -m benchmarks.growth [MODEL...]`: time and memory from 4,000 people to 40,000.

It needs 20 GB, and writes growth.csv for the manual.
"""

import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from braincurves.api import open_run
from braincurves.core.study import Study
from braincurves.core.threads import ONE_THREAD
from braincurves.data.simulate import brain_like
from braincurves.engine.budget import local_budget

FIGURES = Path(__file__).with_name("growth.csv")
SIZES = (4000, 40_000)
# Each model's target, and the power of the training size in one pass over its data or kernel.
MODELS = {
    "lda": ("classes", 1),
    "logistic": ("classes", 1),
    "linear-svm": ("classes", 1),
    "ridge": ("age", 1),
    "lasso": ("age", 1),
    "boosting": ("age", 1),
    "mlp": ("classes", 1),
    "svm-rbf": ("sex", 2),
    "krr-rbf": ("age", 2),
}


def write_cohort(path, target, n):
    X, age, classes = brain_like(n, seed=11)
    y = {"age": age, "classes": classes, "sex": classes // 5}[target]
    np.savez(path, X=X.astype(np.float32), y=y)


def one_cell(path, model, n_train):
    """In a fresh process: the cell's seconds, then the run's seconds and GB, with forecasts."""
    options = {"data": path, "models": model, "holdout": n_train // 8, "splits": 1}
    study = Study(**options, sizes=n_train, profile="quick", jobs=1)
    open_run(study.model_copy(update={"sizes": (100,)}), None).complete()  # loads the solver
    run = open_run(study, path.with_suffix(""))
    forecast = local_budget(run.cells, run.dataset, 1).forecast(run.cells)
    seconds = run.complete().scores.set_index("model").seconds[model]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return seconds, time.process_time(), forecast.seconds, peak / 1e9, forecast.bytes / 1e9


def in_a_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def figures(model):
    target, power = MODELS[model]
    measured = []
    with tempfile.TemporaryDirectory() as folder:
        for n_train in SIZES:
            path = Path(folder, f"{n_train}.npz")
            in_a_fresh_process(write_cohort, path, target, n_train * 5 // 4)
            measured.append(in_a_fresh_process(one_cell, path, model, n_train))
    small, large = measured
    return {
        "model": model,
        "fitting (s)": f"{small[0]:.3g} → {large[0]:.3g}",
        "growth": f"{large[0] / small[0]:.0f}×",
        "of one pass": f"{(SIZES[1] // SIZES[0]) ** power}×",
        "whole run (s)": " → ".join(f"{row[1]:.0f} [{row[2]:.0f}]" for row in measured),
        "peak (GB)": " → ".join(f"{row[3]:.1f} [{row[4]:.1f}]" for row in measured),
    }


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)
    saved = pd.read_csv(FIGURES).to_dict("records") if FIGURES.exists() else []
    rows = {row["model"]: row for row in saved}
    for model in sys.argv[1:] or MODELS:
        rows[model] = figures(model)
        print(*rows[model].values(), sep=" | ", flush=True)
        pd.DataFrame(rows[name] for name in MODELS if name in rows).to_csv(FIGURES, index=False)
