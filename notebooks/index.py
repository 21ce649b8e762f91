# %% [markdown]
# # Do nonlinear models beat linear ones at your sample size?
#
# Kernel methods and neural networks can learn patterns that a linear model cannot, but they need
# more data to find them. This book measures where that starts to pay in brain imaging. You can
# [look up a verdict](explorer.ipynb), or get one for your own cohort:
#
# ```
# braincurves run participants.tsv aseg.tsv --target age --out run
# ```

# %% tags=["parameters", "remove-input"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %% tags=["remove-input"]
from braincurves.book.chapter import Chapter
from braincurves.book.claims import BRAIN_STUDIES, findings
from braincurves.book.prose import say

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank")

# %% [markdown]
# ## Abstract
#
# **Question.** {cite:t}`schulz2019` found that kernel and deep models gain nothing over linear ones
# on the brains of UK Biobank, though they do on handwriting. {cite:t}`guerdan2019` tried shape
# features and 3D networks on the intelligence of children. Do their findings hold on open data?
#
# **Method.** We repeat both studies, with open cohorts in the place of the restricted ones. Every
# model is tuned at each training size on the same repeated splits, and each comparison gets a 95%
# interval that allows for the splits sharing people.

# %% tags=["remove-input"]
reference = {
    "Handwritten digits": "mnist",
    "Clothing": "fashion",
    "Superconductors": "superconductivity",
}
brains = {
    "Brain structure: sex and age group": "lifespan-classes",
    "Brain structure: sex": "lifespan-sex",
    "Brain structure: age": "lifespan-age",
    "Brain structure: age beyond site": "lifespan-age-beyond-site",
    "Connectomes: age": "connectomes-age",
    "Brain slices: age": "axial-age",
}
reference, brains = (
    {label: chapter.study(name) for label, name in names.items()} for names in (reference, brains)
)
intelligence = chapter.studies(["abide-iq-residual"])
say(findings.abstract(reference, chapter.studies(BRAIN_STUDIES), intelligence))
chapter.verdicts(
    reference | brains,
    "The best model of each nonlinear family against the best linear model, in nine of the studies, "
    "at the largest training size that the data allow. An interval to the right of zero is a win.",
)

# %% [markdown]
# *Inconclusive* does not mean that there is no difference. It means that the cohort is too small to
# rule a gain in or out, and the interval shows how large a gain is still possible.
#
# The papers used UK Biobank and ABCD, which are under use agreements. The open cohorts that stand in
# for them here are smaller, and they span more ages and more scanners. So this book tests the
# papers' conclusions on other people; it cannot confirm their numbers on brains.
#
# ## Where to go next
#
# | you want to | read |
# | --- | --- |
# | learn what a learning curve is | [What a learning curve shows](learning_curves.ipynb) |
# | see the evidence | from [The design](design.ipynb) to the [Discussion](discussion.ipynb) |
# | check a claim of either paper | [A ledger of claims](claims.ipynb) |
# | know whether to trust a verdict | [Is the verdict right?](verdict.ipynb) |
# | run it on your own data | [Install](../book/manual/install.md), then [Your own cohort](own_cohort.ipynb) |
# | teach it, or learn by doing | [The workshop](../book/workshop/index.md) |

# %% tags=["remove-input"]
chapter.close("index")
