"""Results with invented scores, for tests of how results are shown."""

import numpy as np
import pandas as pd

from braincurves.core.study import make_study
from braincurves.results.record import RunRecord, shareable_options
from braincurves.results.results import Results

SIZES = (30, 60, 120, 240, 480, 960)
WIN = {"ridge": ("linear", 0.4), "krr-rbf": ("kernel", 0.7)}
TIE = {"ridge": ("linear", 0.5), "krr-rbf": ("kernel", 0.5)}
HOPELESS = {"ridge": ("linear", -0.01), "krr-rbf": ("kernel", -0.02)}


def made_up(models=WIN, sizes=SIZES, splits=8, options=None, **record):
    """Each model, given as its family and its ceiling, follows a power law with a little noise."""
    rng = np.random.default_rng(0)
    models = {"baseline": ("baseline", 0.0), **models}
    scores = pd.DataFrame(
        {
            "model": model,
            "family": family,
            "n_train": size,
            "split": split,
            "val_score": (score := ceiling - abs(ceiling) * 2 / size**0.5 + rng.normal(0, 0.003)),
            "test_score": score,
            "params": '{"alpha": 0.5}',
            "seconds": size * (0.001 if family == "linear" else 0.02) + 5 * (split == 0),
            "mae": 2.5,
            "auc": np.nan,
            "converged": True,
            "at_edge": "",
            "n_clipped": 0,
            **dict.fromkeys(("r", "sensitivity", "specificity"), np.nan),
            **dict.fromkeys(("fold_scores", "fold_choice_scores"), np.nan),
        }
        for model, (family, ceiling) in models.items()
        for size in sizes
        for split in range(splits)
    )
    defaults = {
        "dataset": "invented",
        "representation": "features",
        "target": "age",
        "task": "regression",
        "metric": "r2",
        "classes": (),
        "n_participants": 1400,
        "n_rows": 1400,
        "n_features": 12,
        "image_shape": None,
        "fingerprint": "0" * 64,
        "holdout": 210,
        "pool": None,
        "clip": 5,
        "reduce": None,
        "ladder": sizes,
        "largest": max(sizes),
        "notes": (),
        "options": shareable_options(make_study(**options or {})),
        "model_versions": dict.fromkeys(models, "1"),
        "libraries": {"braincurves": "0.1.0"},
        "hardware": {},
        "environments": {},
        "preprocessing": ("Features were standardised and clipped to ±5.",),
    }
    return Results(scores, RunRecord(**defaults | record))
