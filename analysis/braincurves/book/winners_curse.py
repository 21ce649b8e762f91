"""How well the best of many useless models does by luck."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

_DRAWS = 100_000


def error_correlations(predictions: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """How alike models are in who they predict better than the mean does.

    Takes each set's private/predictions.parquet, and gives a matrix with no participant in it.
    """
    gains = []
    for label, table in predictions.items():
        table = table.assign(error=(table.predicted - table.observed) ** 2)
        # Sets spell ids differently, but share their splits and the order of their test rows.
        table["row"] = table.groupby(["model", "split"], observed=True).cumcount()
        errors = table.astype({"model": str}).pivot(
            index=["split", "row"], columns="model", values="error"
        )
        gains.append(errors.rsub(errors.pop("baseline"), axis="index").add_prefix(f"{label}: "))
    return pd.concat(gains, axis="columns").dropna().corr()


def chance_of_a_winner(
    correlations: np.ndarray, people: Sequence[int], gain: float, spread: float, seed: int = 0
) -> pd.DataFrame:
    """The chance that the best model removes `gain` of the mean's squared error, by luck.

    `spread` is the variance of a model's predictions over the target's. On n people its gain
    then varies by 2 × sqrt(spread / n). The gain is 0 on average for a model that is *as good as
    the mean*, and −spread for one whose predictions are *pure noise*.
    """
    rng = np.random.default_rng(seed)
    luck = rng.multivariate_normal(np.zeros(len(correlations)), correlations, _DRAWS).max(axis=1)
    return pd.DataFrame(
        {
            "models": kind,
            "people": n,
            "chance": np.mean(mean + 2 * np.sqrt(spread / n) * luck >= gain),
        }
        for kind, mean in (("as good as the mean", 0), ("pure noise", -spread))
        for n in people
    )


def people_needed(correlations: np.ndarray, gain: float, spread: float, seed: int = 0) -> int:
    """The people who find a true `gain` 80% of the time, where luck wins 5% of the time."""
    rng = np.random.default_rng(seed)
    luck = rng.multivariate_normal(np.zeros(len(correlations)), correlations, _DRAWS)
    errors = np.quantile(luck.max(axis=1), 0.95) + np.quantile(luck[:, 0], 0.8)
    return int(np.ceil(4 * spread * (errors / gain) ** 2))
