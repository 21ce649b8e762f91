"""What each family's score costs in computing."""

import pandas as pd

from braincurves.book.gains import Gains
from braincurves.results.answer import FAMILY_NAMES, signed_interval
from braincurves.results.results import Results
from braincurves.results.scores import split_scores


def model_costs(scores: pd.DataFrame) -> pd.DataFrame:
    """Each model's mean score at each size, and its CPU seconds for one split's grid.

    Time is the median over splits, since a worker's first cell also pays for its imports.
    """
    cells = scores[scores.model != "baseline"].groupby(["model", "family", "n_train"], sort=False)
    means = split_scores(scores, "model").groupby("n_train").mean().unstack().rename("score")
    return cells.seconds.median().reset_index().join(means, on=["model", "n_train"])


def family_costs(scores: pd.DataFrame) -> pd.DataFrame:
    """By family and size: its best model's score, and the seconds to tune all of its models."""
    seconds = model_costs(scores).groupby(["family", "n_train"], sort=False).seconds.sum()
    best = split_scores(scores).groupby("n_train").mean().unstack()
    return seconds.to_frame().assign(score=best)


def cost_in_short(results: Results) -> str:
    """One sentence, as a chapter's answer."""
    costs = family_costs(results.scores).seconds.xs(results.scores.n_train.max(), level="n_train")
    if not (gains := Gains.of({"": results})):
        return "These parameters give no verdict to set against the cost."
    ratios = costs[gains.rows.family] / costs["linear"]
    times = " to ".join(dict.fromkeys(map(_rounded, (ratios.min(), ratios.max()))))
    gain = f"a gain of {gains.wins.span} at best" if gains.wins else "no clear gain"
    return f"Here nonlinear models take {times} times as long to tune as linear ones, for {gain}."


def cost_in_words(results: Results) -> str:
    costs, largest = family_costs(results.scores), results.scores.n_train.max()
    if "linear" not in costs.index:
        return "These parameters leave no linear model to compare with."
    linear = costs.loc["linear", largest]
    sentences = [
        f"At a training size of {largest:,}, linear models take {_rounded(linear.seconds)} s."
    ]
    for row in results.verdict().query("n_train == @largest").itertuples():
        own = costs.loc[row.family]
        sentences.append(
            f"{FAMILY_NAMES[row.family].capitalize()} take "
            f"{_rounded(own.seconds[largest] / linear.seconds)} times as long, for a gain of "
            f"{signed_interval(row.difference, row.low, row.high)}."
        )
        enough = own.index[own.score >= linear.score].min()
        if row.verdict == "better" and enough < largest:
            sentences.append(f"They already reach that linear score at a size of {enough:,}.")
    return " ".join(sentences)


def _rounded(value: float) -> str:
    return f"{float(f'{value:.2g}'):,g}"
