"""A methods paragraph, put together from what a run did."""

from collections.abc import Iterator

import pandas as pd

from braincurves.core.contract import FEWEST_SCREENED
from braincurves.core.errors import joined
from braincurves.core.scoring import METRIC_LABELS
from braincurves.models.registry import MODELS
from braincurves.protocol.steps import BendMeasures, BendOutput
from braincurves.results.bootstrap import N_RESAMPLES
from braincurves.results.comparison import Comparison
from braincurves.results.results import Results

_CURVES = {"curved measures": BendMeasures(), "curved target": BendOutput()}
_REASONS = {
    "listed in --exclude-ids": "on a list of ids to exclude",
    "in no list of --split-ids": "in no set of the fixed split",
}


def methods_paragraph(results: Results) -> str:
    parts = (_data, _splits, _preprocessing, _models, _statistics, _further_numbers, _software)
    return " ".join(sentence for part in parts for sentence in part(results))


def comparison_methods(comparison: Comparison) -> str:
    first = comparison.sets_of(comparison.targets[0])
    sets = joined(f"{name} ({each.run.n_features:,} features)" for name, each in first.items())
    run, scores = next((each.run, each.scores) for each in first.values())
    targets = dict.fromkeys(each.run.target for each in comparison.runs.values())
    models = dict.fromkeys(m for each in comparison.runs.values() for m in each.scores.model)
    adjusted = f", adjusted for {joined(run.confounds)}," if run.confounds else ""
    described = [_described(model) for model in models if model != "baseline"] or ["a baseline"]
    sentence = (
        f"We predicted {joined(targets)}{adjusted} from {sets}, with "
        f"{joined(described)}, on {scores.split.nunique()} splits at the largest size."
    )
    if len(first) == 1:
        return sentence
    return (
        f"{sentence} For each target, all feature sets used the same participants and splits. Each "
        "fold of held-out participants scored each set by the model that the other folds chose. We "
        "report the mean difference between two sets with a 95% t interval, its variance corrected "
        "for the overlap between splits, and not for the number of comparisons."
    )


def _data(results: Results) -> Iterator[str]:
    run = results.run
    kind = run.classes_in_words if run.classes else "regression"
    rows = f" ({run.n_rows:,} observations)" if run.n_rows > run.n_participants else ""
    yield (
        f"We predicted {run.target} ({kind}) from {run.n_features:,} features of "
        f"{run.n_participants:,} participants{rows}."
    )
    if run.options["visit"]:
        yield f"Only visit {run.options['visit']} was used."
    if codes := [pair for pair in run.options["missing"] if not pair.endswith("=none")]:
        yield f"These codes were read as missing: {joined(codes)}."
    if run.left_out:
        reasons = (f"{n:,} {_REASONS.get(reason, reason)}" for reason, n in run.left_out.items())
        yield f"Of the participants or observations at hand, we left out {joined(reasons)}."
    if run.options["permute"]:
        yield "As a control, the target was shuffled before the analysis."


def _splits(results: Results) -> Iterator[str]:
    run, scores = results.run, results.scores
    n_splits, sizes = scores.split.nunique(), sorted(scores.n_train.unique())
    # Whole groups, or all of a participant's rows, only come near the size that was asked for.
    tied = bool(run.tied_by)
    source = f"One random sample of {run.pool:,} observations was" if run.pool else "The data were"
    if run.is_fixed:
        yield (
            f"The split was fixed beforehand, with {run.largest:,} observations for training, "
            f"{run.holdout:,} for validation and {f'{run.n_test:,}' if run.n_test else 'none'} "
            "for testing."
        )
    else:
        strata = f"stratified by {'class' if run.classes else 'deciles of the target'}"
        yield (
            f"{source} split at random {'once' if n_splits == 1 else f'{n_splits} times'}, "
            f"{'by whole groups' if run.n_groups else strata}, into training, validation and test "
            f"sets, with {'about ' * tied}{run.n_test:,} observations in each of the last two."
        )
    if run.pool and sizes[-1] > run.pool - 2 * run.holdout:
        yield "Training sets too large for that sample were filled from outside it."
    if run.tied_by:
        yield f"Observations were kept in the same set if they had {joined(run.tied_by, 'or')}."
    nested = "nested training sets" if len(sizes) > 1 else "a training set"
    yield f"Models were fitted to {nested} of {joined(f'{n:,}' for n in sizes)} observations."


def _preprocessing(results: Results) -> Iterator[str]:
    yield "Preprocessing was fitted on the training set alone."
    yield from results.run.preprocessing
    if results.scores.model.isin(["cnn", "cnn-gap"]).any():
        yield "For convolutional networks, all pixels shared one mean and standard deviation."


def _described(model: str) -> str:
    return MODELS[model].description if model in MODELS else model


def _models(results: Results) -> Iterator[str]:
    run, scores = results.run, results.scores
    families = [
        f"{family} ({joined(_described(model) for model in models.unique())})"
        for family, models in scores[scores.family != "baseline"]
        .groupby("family", sort=False)
        .model
    ]
    baseline = "one class" if run.classes else "the training mean"
    if families:
        yield f"The model famil{'ies were' if len(families) > 1 else 'y was'} {joined(families)}."
    if scores.model.str.startswith("resnet3d").any():
        yield (
            "Each ResNet saw one region in both hemispheres, with all voxels on one scale and "
            "unclipped. AdaBoost combined the regions, and was fitted to cross-validated "
            "predictions within the training set."
        )
    yield f"A baseline always predicted {baseline}."
    counts = (
        scores.groupby(["model", "n_train"], sort=False)
        .split.nunique()
        .groupby("model", sort=False)
    )
    spans = pd.DataFrame({"most": counts.max(), "fewest": counts.min()})
    groups = spans.groupby(["most", "fewest"], sort=False)
    for (most, fewest), models in groups:
        who = f" for {joined(models.index)}" if len(groups) > 1 and most < spans.most.max() else ""
        if fewest < most:
            yield f"The largest size used {most} splits{who}, and the others the first {fewest}."
        elif who:
            yield f"Only {most} of the splits were used{who}."
    chosen = (
        "For each model, training size and split, hyperparameters were chosen from a grid by "
        f"{METRIC_LABELS[run.metric]}"
    )
    if not run.n_test:
        yield f"{chosen} on the validation set. We report that same score, which is optimistic."
    elif not run.cross_fitted:
        yield f"{chosen} on the validation set, and scored on the test set without refitting."
    else:
        yield (
            f"{chosen}, without refitting. The validation and test sets were each cut into three "
            "folds, and each of the six was scored at the hyperparameters that the other five "
            "chose, so that no observation influenced the choice by which it was scored."
        )
        if scores.fold_scores.str.contains("nan").any():
            yield (
                "Networks stopped training by the validation set, so only the test folds scored "
                "them, and they were compared with linear models on those folds."
            )
        if run.options["profile"] != "paper" and families:
            yield "Built-in grids of penalties were extended past an edge while the score rose."
    built_in = (MODELS[name] for name in scores.model.unique() if name in MODELS)
    may_screen = run.options["profile"] != "paper" and scores.n_train.max() >= FEWEST_SCREENED
    if may_screen and run.format_version > 1 and any(model.screened_sweep for model in built_in):
        yield (
            f"From {FEWEST_SCREENED} training observations, the kernel models' grids were first "
            "screened within the training set, and only promising points were fitted to all of it."
        )
    if run.failed:
        n_fits = len(scores) + len(run.failed)
        yield f"Of {n_fits:,} such fits, {len(run.failed):,} failed and went unscored."


def _statistics(results: Results) -> Iterator[str]:
    run = results.run
    if not results.verdict().empty:
        chosen, raised = "validation score", ""
        if run.cross_fitted:
            chosen = "the other folds"
            raised = (
                " The correction's term for the overlap was multiplied by 1.25, which gave the "
                "intervals their nominal coverage in simulated cohorts."
            )
        yield (
            f"In each split, the {run.scored_on} score of the best linear model was subtracted "
            f"from that of each nonlinear family's best model, both chosen by {chosen}. We report "
            "the mean difference with a 95% t interval, its variance corrected for the overlap "
            f"between splits (Nadeau and Bengio, 2003).{raised} Provided that it "
            "clearly beat the baseline, a family was called better where the interval lay above "
            "zero. It was called worse where the interval lay below, and otherwise equivalent "
            f"where it lay within ±{run.options['margin']:g}."
        )
    tried = set(results.explanations().control)
    if tried:
        yield "At the largest size, we tried what else could explain a gain."
        yield from (step.sentence(run) for name, step in _CURVES.items() if name in tried)
        if "site" in tried:
            yield f"For the site, both families were fitted again with {run.site} as a confound."
        yield (
            "A control explained a gain if it removed half of it, and the lower 95% limit of the "
            f"remaining gain was below {run.options['margin']:g}."
        )
    if not results.forecast().empty:
        yield (
            "Learning curves were extrapolated to four times the largest training size with the "
            "mean of an inverse power law (Cortes et al., 1994) and the law A n / (n + K), where A "
            "is the ceiling and K the size that reaches half of it. The interval covers both laws "
            "and the sampling error of the curve."
        )


def _further_numbers(results: Results) -> Iterator[str]:
    run = results.run
    if run.shuffles:
        yield run.shuffles
        yield "With b of N shuffles doing as well as the real target, p was (b + 1) / (N + 1)."
    if not results.importance.empty:
        yield (
            "A feature's importance was its covariance, standardised, with the predictions for the "
            "test set (Haufe et al., 2014)."
        )
    if other := run.external:
        networks = ", less a validation set for networks" if results.network_profile else ""
        yield (
            f"Each model was then fitted to the whole cohort{networks}, at the hyperparameters "
            f"that the splits chose most often, and applied to {other.n_participants:,} "
            "participants of an external cohort, which chose nothing."
        )
        if other.new_levels:
            yield f"A new {joined(other.new_levels, 'or')} was given the pooled mean and scale."
        if not results.external.empty:
            yield (
                f"Intervals there are percentiles of {N_RESAMPLES:,} bootstrap samples of its "
                "participants, or of its families where these were known."
            )


def _software(results: Results) -> Iterator[str]:
    options, version = results.run.options, results.run.libraries.get("braincurves", "")
    yield (
        f"The analysis used braincurves {version} ({results.profiles()}, seed {options['seed']})."
    )
