"""One split of the whole classical study on the `paper` grid, against scikit-learn's loop.

Our clock covers all that `learning_curves` does. The loop would take most of a day, so its time is
estimated from a random sample of the fits of each model and size. It leaves out making the kernels.
"""

import json
from functools import partial

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks import kernel_races, linear_races
from benchmarks.race import Outcome, Race, best_validation_score, dataset, make_problem, timed
from braincurves.core.contract import grid_points
from braincurves.core.study import Study
from braincurves.engine.run import Run
from braincurves.models.estimators import sweep_estimator

# LinearSVC takes up to minutes for one class at one C on images.
SAMPLED_FITS = {"kernel": 12, "logistic": 20, "linear-svm": 6}
LDA = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")


def baseline_fits(model, problem, points):
    """Each fit of the loop, as a function that returns its CPU seconds last."""
    if model.family == "kernel":
        return [partial(kernel_races.baseline_fit, model, problem, point) for point in points]
    if model.name == "lda":
        return [partial(timed, partial(sweep_estimator, LDA, problem, {}))]
    estimator, _ = linear_races.BASELINES[model.name]
    return [
        partial(timed, partial(sweep_estimator, estimator, binary, grid))
        for binary in map(partial(linear_races.against_rest, problem), range(problem.n_classes))
        for grid in (linear_races.their_grid(estimator, {"C": [point["C"]]}) for point in points)
    ]


def baseline_time(cell, problem, rng):
    """The seconds of all of a cell's fits, the variance of that estimate, and the fits timed."""
    fits = baseline_fits(cell.model, problem, grid_points(cell.grid))
    size = SAMPLED_FITS.get(cell.model.name, SAMPLED_FITS["kernel"])
    sample = np.array([fits[index]()[-1] for index in rng.permutation(len(fits))[:size]])
    variance = sample.var(ddof=1) / len(sample) if len(sample) > 1 else 0
    return len(fits) * sample.mean(), len(fits) ** 2 * variance, len(sample), len(fits)


def baseline_score(model, problem, point):
    """scikit-learn's validation score at the point that we chose, fitted to convergence."""
    if model.family == "kernel":
        outputs = kernel_races.baseline_fit(model, problem, point, capped=False)[0][None]
    elif model.name == "lda":
        outputs = sweep_estimator(LDA, problem, {}).outputs
    else:
        estimator, _ = linear_races.BASELINES[model.name]
        outputs = linear_races.baseline_outputs(estimator, problem, {"C": [point["C"]]})
    return best_validation_score(problem, outputs)


def race(source, seed):
    study = Study(seed=seed, holdout=650, splits=1, profile="paper", jobs=1)
    Run(dataset(source, seed), study.model_copy(update={"sizes": (100,)})).complete()
    run = Run(dataset(source, seed), study)
    results, seconds = timed(run.complete)

    scores, rng, rows = results.scores.set_index("cell"), np.random.default_rng(seed), []
    for n_train in run.design.ladder:
        problem = make_problem(source, n_train, seed)
        for cell in run.cells:
            if cell.n_train == n_train and cell.model.name != "baseline":
                ours = scores.loc[cell.key]
                theirs = baseline_score(cell.model, problem, json.loads(ours.params))
                time = baseline_time(cell, problem, rng)
                rows.append((cell.model.name, n_train, *time, theirs, ours.val_score))
    columns = ["model", "n_train", "seconds", "variance", "timed", "fits", "theirs", "ours"]
    cells = pd.DataFrame(rows, columns=columns)
    total, gaps = cells.sum(), (cells.theirs - cells.ours).abs()
    widest, kernels = cells.loc[gaps.idxmax()], cells[cells.model.str.startswith("svm-")]
    note = (
        f"baseline timed on {total.timed:,} random fits of {total.fits:,}, with a standard error "
        f"of {total.variance**0.5 / total.seconds:.0%}; its kernel SVMs alone take "
        f"{kernels.seconds.sum() / seconds:.0f}× our whole study; scores are means over "
        f"{len(cells)} cells at our chosen points, and differ by {gaps.max():.3f} at most "
        f"({widest.model}, n = {widest.n_train:,})"
    )
    return Outcome(total.seconds, seconds, cells.theirs.mean(), cells.ours.mean(), note)


RACES = [
    Race("study", f"{source}, six classifiers, seven sizes", target, partial(race, source))
    for source, target in (("fashion", 20), ("table", 10))
]
