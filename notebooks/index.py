# %% [markdown]
# # Do nonlinear models beat linear ones at your sample size?

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
from braincurves.book import findings
from braincurves.book.chapter import Chapter
from braincurves.book.prose import answer, say

chapter = Chapter(
    profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank and ABCD"
)
found = findings.gather(chapter)
answer(found.answer)

# %% [markdown]
# A linear model adds up weighted brain measures. Kernel models, boosted trees and deep neural
# networks can also learn curves and interactions, but they usually need large samples to do so.
# {cite:t}`schulz2019` reported that nonlinear models gain nothing on the brains of UK Biobank.
# {cite:t}`guerdan2019` reported that 3D networks did no better than simpler models at predicting
# children's intelligence. We apply both studies' methods to open data, and ask what lies behind the
# wins that do appear.

# %%
chapter.forest(
    found.overview,
    found.studies,
    "What nonlinear models gain over linear ones",
    "The first three rows are not brains, and show what a win looks like. The next two average over cohorts, before and "
    "after controlling for curvature and site. The rest are from one large cohort of youth, adjusted for site. We tried four kinds "
    "of brain measure in it, and plot the largest gain. A gain is in accuracy or R² on unseen participants, and 0.01 is one percentage point.",
    "Gain over linear",
)

# %% [markdown]
# ## What we found

# %%
for paragraph in found.paragraphs():
    say(paragraph)

# %% [markdown]
# These results are about tables of brain measures from up to a few thousand people. They do not say
# what a network could learn from the whole scans of tens of thousands. And because the papers' own
# cohorts are restricted, we test their conclusions on other people, and cannot check their numbers
# on brains. [The discussion](discussion.ipynb) weighs the evidence.
#
# ## Ask it of your own cohort
#
# One command tunes every model at a range of sample sizes, and writes a report with the answer:
#
# ```
# braincurves run participants.tsv aseg.tsv --target age --confounds site --out run
# ```
#
# | you want to | read |
# | --- | --- |
# | see the answer for a cohort like yours | [Look up a verdict](explorer.ipynb) |
# | learn to read the figures | [What a learning curve shows](learning_curves.ipynb) |
# | check a claim of either paper | [A ledger of claims](claims.ipynb) |
# | run it on your own data | [Install](../book/manual/install.md), then [Your own cohort](own_cohort.ipynb) |
# | teach it, or learn by doing | [The workshop](../book/workshop/index.md) |

# %%
chapter.close("index")
