"""What Guerdan et al. (2019) claim of ABCD, and the stand-ins that can test it."""

from braincurves.book.claims.quantities import Quantity, score
from braincurves.book.claims.rules import Check, Claim, Section, expect
from braincurves.book.guerdan import SETS, TABLE_1
from braincurves.book.names import MODEL_NAMES
from braincurves.book.papers import Published

PAPER = "Guerdan et al."
BEST = TABLE_1.loc[TABLE_1.validation.idxmin()]
STATED_R2 = 0.03
_STUDIES = {label: f"guerdan-{name}-residual" for name, label in SETS.items()}
_INTELLIGENCE = ("abide-iq-residual", "aomic-raven", "rbc-p-factor-residual")
_RIVALS = "ridge lasso svr adaboost"


def _explained(features: str, models: str) -> Quantity:
    return score(_STUDIES.get(features, features), models)


def _row(features: str, model: str, train: float, validation: float, gain: float) -> Claim:
    errors = f"errors of {train:.2f} in training and {validation:.2f} in validation"
    if model == "baseline":
        return Claim("Table 1", f"The mean prediction has {errors}.")
    where = "" if features == "crops" else f" on set {features}"
    text = f"R² of {MODEL_NAMES[model]}{where}, from {errors}."
    return Claim("Table 1", text, [Check(_explained(features, model))], Published(100 * gain))


_NETWORK = TABLE_1.loc[TABLE_1.query("set == 'crops'").validation.idxmin()]
_OVER_NETWORKS = _explained("C", "gbr") - _explained("crops", "deep")
_CONCLUSIONS = [
    Claim(
        "Abstract; Results",
        "Gradient boosting on derived features beats the 3D networks.",
        expect("a gain", _OVER_NETWORKS),
        main="Boosting leads by",
    ),
    Claim(
        "Abstract",
        "Brain structure predicts intelligence better than the mean does.",
        expect(
            "a gain",
            *(_explained(s, f"gbr {_RIVALS}") - _explained(s, "baseline") for s in _INTELLIGENCE),
        ),
        main="The best regressor's R² differs from the mean's by",
    ),
    Claim(
        "Abstract; Discussion",
        "Brain structure explains little of intelligence, which we take as an R² under 0.05.",
        expect(
            "small", *(_explained(study, f"gbr {_RIVALS}") for study in _INTELLIGENCE), bound=0.05
        ),
        main="We measure an R² of",
    ),
]
_FIGURE_4 = [
    Claim(
        "Results",
        "Gradient boosting is the best regressor on each set of features.",
        expect("no gain", *(_explained(name, _RIVALS) - _explained(name, "gbr") for name in "ABC")),
        main="The best of the others leads it by",
    ),
    Claim(
        "Abstract; Results",
        "Gradient boosting on set C beats the regressors on volumes alone, and on shapes alone.",
        expect("a gain", *(_explained("C", "gbr") - _explained(s, f"gbr {_RIVALS}") for s in "AB")),
    ),
    Claim(
        "Results",
        "The best regressor's lead in R² over the best network, from a lead of "
        f"{_NETWORK.validation - BEST.validation:.2f} in validation error.",
        [Check(_OVER_NETWORKS)],
        Published(100 * (BEST.gain - _NETWORK.gain)),
    ),
    Claim(
        "Discussion",
        "The share of the variance that the best model explains.",
        [Check(score(_STUDIES["C"], "gbr"))],
        Published(100 * STATED_R2),
    ),
    Claim("Results", "The best model has 95 principal components and 45 boosting stages."),
    Claim("Abstract", "The best model beats 2D networks too. The paper gives no figures for them."),
    Claim(
        "Section 3.1",
        "AdaBoost joins the regions' networks better than ridge, a random forest or SVR.",
    ),
    Claim("Section 3.2", "The shape of what is not grey matter lowers the error slightly."),
]

SECTIONS = [
    Section(PAPER, figure, claims, restricted=True, chapter="nineteen_models")
    for figure, claims in {
        "Conclusions": _CONCLUSIONS,
        "Figure 4": _FIGURE_4,
        "Table 1": [_row(*row) for row in TABLE_1.itertuples(index=False)],
    }.items()
]
