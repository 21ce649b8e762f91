"""What Schulz et al. (2019) claim of UK Biobank, and the stand-ins that can test it."""

from collections.abc import Sequence

from braincurves.book import papers
from braincurves.book.claims.quantities import HALF, QUARTER, growth, lead, score
from braincurves.book.claims.rules import Check, Claim, Section, expect
from braincurves.book.claims.schulz_reference import (
    BRAINS,
    CAPTION,
    DISCUSSION,
    NAMES,
    NETWORKS,
    PAPER,
    numbers,
)

_TARGETS, _PLANES = ("age", "sex"), ("axial", "coronal", "sagittal")
_STRUCTURE = "lifespan-classes"
_VOXELS = [f"voxels-{way}-{t}" for t in _TARGETS for way in ("f-test", "rfe", "projection")]
_SLICES = [f"{plane}-{target}" for target in _TARGETS for plane in _PLANES]
_MEASURES = [_STRUCTURE, "connectomes-classes", "connectomes-age", "connectomes-sex"]
_WITHOUT_NETWORKS = ["lifespan-age", "lifespan-age-beyond-site", "lifespan-sex"]


def _ties(studies: Sequence[str], models: str, *rivals: str) -> list[Check]:
    return expect("a tie", *(lead(s, models, rival) for s in studies for rival in rivals))


def _curves(study: str, what: str, where: str) -> list[Claim]:
    """What the paper says of each of its panels on brain measures."""
    return [
        Claim(
            where, f"{what}, kernels tie with linear models.", _ties([study], "kernel", "linear")
        ),
        Claim(
            f"{NETWORKS}; caption",
            f"{what}, the dense network ties with linear models and kernels.",
            _ties([study], "mlp", "linear", "kernel"),
        ),
    ]


def _rising(study: str, text: str, where: str) -> Claim:
    return Claim(where, text, expect("a gain", *(growth(study, f) for f in ("linear", "kernel"))))


_LAST_STEPS = growth(_STRUCTURE, "linear") - growth(_STRUCTURE, "linear", QUARTER, HALF)
_FIGURE_2B = [
    *_curves(_STRUCTURE, "On structural measures", f"{BRAINS}; caption"),
    _rising(_STRUCTURE, "On structural measures, the curves do not level off.", CAPTION),
    Claim(
        BRAINS,
        "Each doubling of the sample gains about as much as the one before.",
        expect("a tie", _LAST_STEPS.named("best linear, the last doubling − the one before")),
    ),
    Claim(
        BRAINS,
        "The polynomial kernel ties with LDA.",
        _ties([_STRUCTURE], "svm-poly", "lda"),
    ),
    Claim(
        BRAINS,
        "The polynomial kernel is the best kernel.",
        expect("no gain", *(lead(_STRUCTURE, m, "svm-poly") for m in ("svm-rbf", "svm-sigmoid"))),
    ),
    Claim(
        BRAINS,
        "LDA is the worst linear model.",
        expect("no gain", *(lead(_STRUCTURE, "lda", m) for m in ("logistic", "linear-svm"))),
    ),
    *_curves("connectomes-classes", "On connectomes", f"{BRAINS}; caption"),
    _rising("connectomes-classes", "On connectomes, the curves do not level off.", CAPTION),
    Claim(DISCUSSION, "The gains go on from 4,000 to 8,000 participants."),
    *numbers(_STRUCTURE, f"{BRAINS}, for structural measures", exact=False),
]


def _reductions(better: str, worse: str) -> list[Check]:
    return expect(
        "a gain",
        *(
            score(f"voxels-{better}-{target}", "linear")
            - score(f"voxels-{worse}-{target}", "linear")
            for target in _TARGETS
        ),
    )


_FIGURE_3A = [
    Claim(CAPTION, "Recursive elimination beats the F-test.", _reductions("rfe", "f-test")),
    Claim(
        CAPTION,
        "A random projection beats recursive elimination.",
        _reductions("projection", "rfe"),
    ),
    Claim(
        CAPTION,
        "Under each reduction, kernels tie with linear models.",
        _ties(_VOXELS, "kernel", "linear"),
    ),
    Claim(
        f"{NETWORKS}; caption",
        "Under each reduction, the dense network ties with linear models and kernels.",
        _ties(_VOXELS, "mlp", "linear", "kernel"),
    ),
]

_FIGURE_3B = [
    Claim(
        CAPTION,
        "In each plane, kernels tie with linear models.",
        _ties(_SLICES, "kernel", "linear"),
    ),
    Claim(
        NETWORKS,
        "In each plane, the dense network ties with linear models and kernels.",
        _ties(_SLICES, "mlp", "linear", "kernel"),
    ),
    Claim(
        NETWORKS,
        "Convolutional networks beat neither linear models nor kernels.",
        expect(
            "no gain", *(lead(s, "cnn cnn-gap", f) for s in _SLICES for f in ("linear", "kernel"))
        ),
    ),
    Claim(
        NETWORKS,
        "In each plane, the convolutional network scores about as logistic regression does.",
        _ties([f"{plane}-sex" for plane in _PLANES], "cnn", "logistic"),
    ),
    *(
        Claim(NETWORKS, f"Accuracy of {NAMES[model]} on the {plane} slice.", published=value)
        for (plane, model), value in papers.SLICES.items()
    ),
]

_FIGURE_4 = [
    *_curves("connectomes-age", "For age from connectomes", "Caption, A.2"),
    Claim(
        "Caption, A.2",
        "Ridge is the best linear model for age.",
        expect("no gain", lead("connectomes-age", "lasso", "ridge")),
    ),
    _rising("connectomes-age", "More participants would predict age better still.", "Caption, A.2"),
    Claim(
        "Caption, A.2",
        "The share of age's variance that is explained, roughly, in people of 62 ± 7.5 years.",
        [Check(score("connectomes-age", "ridge"))],
        papers.AGE_EXPLAINED,
    ),
    *_curves("connectomes-sex", "For sex from connectomes", "Caption, B.2"),
]

_WITH_NETWORKS = [*_MEASURES, *_VOXELS, *_SLICES]
BRAIN_CURVES = [*_WITHOUT_NETWORKS, *_WITH_NETWORKS]
_CONCLUSIONS = [
    Claim(
        "Abstract; end of Results",
        "On brains, linear models keep improving with more participants.",
        expect("a gain", *(growth(study, "linear") for study in BRAIN_CURVES)),
    ),
    Claim(
        "Abstract; end of Results",
        "On brains, kernels gain nothing over linear models.",
        expect("no gain", *(lead(study, "kernel", "linear") for study in BRAIN_CURVES)),
    ),
    Claim(
        "Abstract; end of Results",
        "On brains, deep models gain nothing over linear models.",
        expect("no gain", *(lead(study, "deep", "linear") for study in _WITH_NETWORKS)),
    ),
]

SECTIONS = [
    Section(PAPER, figure, claims, restricted=True)
    for figure, claims in {
        "Conclusions": _CONCLUSIONS,
        "Figure 2B": _FIGURE_2B,
        "Figure 3A": _FIGURE_3A,
        "Figure 3B": _FIGURE_3B,
        "Figure 4": _FIGURE_4,
    }.items()
]
