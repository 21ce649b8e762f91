"""What Schulz et al. (2019) claim of public data, which we can repeat."""

from math import log2

from braincurves.book import papers
from braincurves.book.claims.quantities import Quantity, Size, growth, lead, score
from braincurves.book.claims.rules import Check, Claim, Section, expect
from braincurves.book.names import MODEL_NAMES
from braincurves.book.papers import Published

PAPER = "Schulz et al."
REFERENCE = "Results, on reference data"
BRAINS = "Results, on brain data"
NETWORKS = "Results, on deep networks"
CAPTION, DISCUSSION = "Caption", "Discussion"
_IMAGES = ("mnist", "fashion")


def numbers(study: str, where: str = REFERENCE, exact: bool = True) -> list[Claim]:
    """Each number that `papers` has for a study."""

    def at(count: int) -> Size:
        return Size(count, exact=exact)

    def number(model: str, text: str, quantity: Quantity, published: Published) -> Claim:
        place = NETWORKS if model in ("cnn", "kernel") and study in _IMAGES else where
        return Claim(place, text, [Check(quantity)], published)

    claims = []
    for (name, model, n), value in (papers.SCORES | papers.SUMS).items():
        if name == study:
            source = ", summed from the paper's gains" * ((name, model, n) in papers.SUMS)
            text = f"Accuracy of {MODEL_NAMES[model]} at {n:,}{source}."
            claims.append(number(model, text, score(study, model, at(n)), value))
    for (name, model, start, end), gain in papers.GROWTH.items():
        if name == study:
            text = f"Gain of {MODEL_NAMES[model]} from {start:,} to {end:,}."
            quantity = growth(study, model, at(start), at(end))
            claims.append(number(model, text, quantity, Published(gain)))
    for (name, model, rival), gain in papers.LEADS.items():
        if name == study:
            text = f"Lead of {MODEL_NAMES[model]} over {MODEL_NAMES[rival]} at 8,000."
            claims.append(number(model, text, lead(study, model, rival, 8000), Published(gain)))
    return claims


def _widening(study: str, family: str, start: int = 100) -> Quantity:
    change = lead(study, family, "linear", 8000) - lead(study, family, "linear", start)
    return change.named(f"lead of {family} over linear, at 8,000 − at {start:,}")


def _slowing(study: str, model: str) -> Quantity:
    early, late = growth(study, model, 100, 1000), growth(study, model, 1000, 8000)
    return (early / log2(10) - late / 3).named(
        f"gain of {MODEL_NAMES[model]} per doubling, before 1,000 − after"
    )


def _on_images(study: str, worst: str, sizes: tuple[int, ...]) -> list[Claim]:
    """What the paper says alike of MNIST and Fashion-MNIST."""
    kernels = [model for model in ("svm-rbf", "svm-poly", "svm-sigmoid") if model != worst]
    second_kernel = score(study, "kernel", 8000, runner_up=True)
    return [
        Claim(
            CAPTION if study == "fashion" else REFERENCE,
            "With few images, linear and kernel models cannot be told apart.",
            expect("a tie", *(lead(study, "kernel", "linear", n) for n in (100, 200))),
        ),
        Claim(
            REFERENCE,
            f"From {sizes[0]:,} images on, even {MODEL_NAMES[worst]} beats logistic regression.",
            expect("a gain", *(lead(study, worst, "logistic", n) for n in sizes)),
        ),
        Claim(
            REFERENCE,
            f"No kernel is worse than {MODEL_NAMES[worst]}.",
            expect("no gain", *(lead(study, worst, other, 8000) for other in kernels)),
        ),
        Claim(
            REFERENCE,
            "No linear model is better than logistic regression.",
            expect("no gain", *(lead(study, m, "logistic", 8000) for m in ("lda", "linear-svm"))),
        ),
        Claim(
            NETWORKS,
            "The dense network beats every linear model, and every kernel but the best.",
            expect(
                "a gain",
                lead(study, "mlp", "linear", 8000),
                score(study, "mlp", 8000) - second_kernel,
            ),
        ),
        Claim(
            f"{REFERENCE}; Abstract",
            "The more images there are, the further nonlinear models lead.",
            expect("a gain", _widening(study, "kernel"), _widening(study, "deep")),
        ),
        Claim(
            REFERENCE,
            "Beyond 1,000 images, linear and kernel curves flatten.",
            expect("a gain", _slowing(study, "logistic"), _slowing(study, "svm-rbf")),
        ),
        Claim(
            NETWORKS,
            "Kernel and deep curves flatten less than linear ones.",
            expect("a gain", _widening(study, "kernel", 1000), _widening(study, "deep", 1000)),
        ),
    ]


_MNIST = [
    *numbers("mnist"),
    *_on_images("mnist", "svm-rbf", (2000, 4000, 8000)),
    Claim(
        REFERENCE,
        "Kernels pull away from linear models at about 1,000 images.",
        expect("a gain", lead("mnist", "kernel", "linear", 1000)),
    ),
    Claim(
        CAPTION,
        "Convolutional networks come near to a perfect score, which we take as over 95%.",
        expect("large", score("mnist", "cnn", 8000), bound=0.95),
    ),
    Claim(
        DISCUSSION,
        "Linear models gain hardly anything from 4,000 to 8,000 images.",
        expect("small", *(growth("mnist", model, 4000, 8000) for model in ("logistic", "lda"))),
    ),
]


def _lead_on_digits(family: str, n: int) -> Quantity:
    extra = lead("mnist", family, "linear", n) - lead("fashion", family, "linear", n)
    return extra.named(f"lead of {family} over linear at {n:,}")


def _late_gain_on_clothing(model: str) -> Quantity:
    extra = growth("fashion", model, 1000, 8000) - growth("mnist", model, 1000, 8000)
    return extra.named(f"gain of {MODEL_NAMES[model]} from 1,000 to 8,000")


_FASHION = [
    *numbers("fashion"),
    *_on_images("fashion", "svm-sigmoid", (4000, 8000)),
    Claim(
        CAPTION,
        "Clothing is harder than digits.",
        expect(
            "a gain",
            *(score("mnist", f, 8000) - score("fashion", f, 8000) for f in ("linear", "deep")),
        ),
    ),
    Claim(
        f"{REFERENCE}; caption",
        "Nonlinear models lead by less than on digits.",
        expect("a gain", _lead_on_digits("kernel", 8000), _lead_on_digits("deep", 8000)),
    ),
    Claim(
        CAPTION,
        "Nonlinear models need more images than on digits before they lead.",
        expect("a gain", _lead_on_digits("kernel", 1000), _lead_on_digits("deep", 1000)),
    ),
    Claim(
        f"{REFERENCE}; caption",
        "The curves flatten more slowly than on digits.",
        expect("a gain", _late_gain_on_clothing("logistic"), _late_gain_on_clothing("svm-rbf")),
    ),
]

_SIMPLER_TARGETS = [
    Claim(
        "Caption, A.1",
        "Kernel and deep models clearly beat linear ones on superconductors.",
        expect("a gain", *(lead("superconductivity", f, "linear") for f in ("kernel", "deep"))),
        main="On the fifth of that table that we have, they lead by",
    ),
    Claim(
        "Caption, B.1",
        "On odd or even digits, kernels pull away from linear models as the images grow in number.",
        expect(
            "a gain",
            lead("mnist-parity", "kernel", "linear", 8000),
            _widening("mnist-parity", "kernel"),
        ),
    ),
    Claim(
        "Caption, B.1",
        "On odd or even digits, deep models pull away too.",
        expect(
            "a gain",
            lead("mnist-parity", "deep", "linear", 8000),
            _widening("mnist-parity", "deep"),
        ),
    ),
]

_CONCLUSIONS = [
    Claim(
        "Abstract; end of Results",
        "On digits and clothing, kernels beat linear models.",
        expect("a gain", *(lead(study, "kernel", "linear", 8000) for study in _IMAGES)),
        main="They lead by",
    ),
    Claim(
        "Abstract; end of Results",
        "On digits and clothing, deep models beat both linear models and kernels.",
        expect(
            "a gain", *(lead(s, "deep", f, 8000) for s in _IMAGES for f in ("linear", "kernel"))
        ),
        main="They lead by",
    ),
]

SECTIONS = [
    Section(PAPER, "Conclusions", _CONCLUSIONS),
    Section(PAPER, "60,000 digits", numbers("mnist-60000")),
    Section(PAPER, "Figure 2A.1", _MNIST),
    Section(PAPER, "Figure 2A.2", _FASHION),
    Section(PAPER, "Figure 4", _SIMPLER_TARGETS),
]
