# %% [markdown]
# # Why nonlinear models win on brains, when they do

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
import pandas as pd

from braincurves.book import names
from braincurves.book.chapter import Chapter
from braincurves.book.controls import (
    NO_CONTROL,
    POOLED,
    PooledGain,
    after_controls,
    in_panels,
    in_rows,
    merged_in_words,
)
from braincurves.book.gains import Gains, amount
from braincurves.book.prose import answer, say
from braincurves.core.errors import joined
from braincurves.results.explanations import ALL

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank")
apart = chapter.labelled(names.SEPARATE_COHORTS)
controlled = after_controls(apart, pool=True)
pooled = PooledGain.of(controlled)
if pooled and pooled.is_explained:
    answer(
        "Kernel models do win at predicting age, but linear models are as accurate once they may "
        "follow simple curves and site is adjusted for."
    )
elif pooled and pooled.after.low > 0:
    answer(
        "Kernel models keep a clear gain on age, even when linear models may follow curves and sites are adjusted for."
    )
else:
    answer(
        "With these parameters, the cohorts show no average gain that the controls clearly account for."
    )

# %% [markdown]
# A {term}`kernel model` can fit curves and interactions. When it beats a linear model, that is
# often taken as a sign of complex interactions between brain regions. Two duller things have the
# same effect. The brain changes faster in childhood than later, so its relation to age is curved.
# And a flexible model can recognise a scanner, whose site recruited people of certain ages. Neither
# paper tested this. How much of a win do curvature and site explain?
#
# ## The largest win
#
# We merged four open cohorts into one sample that runs from 5 to 85 years, on dozens of scanners:
# ABIDE, fcon1000, AOMIC and a set of studies from OpenNeuro.

# %%
lifespan = chapter.labelled(
    {"not adjusted": "lifespan-age", "adjusted for site": "lifespan-age-beyond-site"}
)
chapter.panels(
    lifespan,
    "Predicting age from brain structure",
    "The same people in both panels. After the adjustment, a score counts only what the brain says about age within a site.",
)
for way, results in lifespan.items():
    say(f"**{way.capitalize()}.**", Gains.of({way: results}).in_words())
if words := merged_in_words(lifespan.get("not adjusted")):
    say(f"With the controls that come next, {words}")

# %% [markdown]
# ## Three controls
#
# Each control takes away one simple advantage of the kernel model, and asks what gain is left.
#
# | control | what we do |
# | --- | --- |
# | curved target | fit the linear model, then correct its predictions with one smooth curve from predicted age to true age |
# | curved measures | give the linear model a smooth curve of each measure, but still no interactions |
# | adjusted for site | for both models, remove each site's mean from age and its mean and spread from the measures; then rescale each site's predictions to suit its range of ages, judged from other participants than those scored |
#
# We ran them on those four cohorts one by one, and on three more, whether or not the kernel model
# had won. One of the three is the Reproducible Brain Charts (RBC). For it we use cortical
# thickness, which most of the others have too.

# %%
chapter.forest(
    in_rows(controlled.where(label=POOLED)),
    apart,
    "The average gain of kernel models for age, after each control",
    "Each row is a random-effects mean over the cohorts, as in a meta-analysis. IXI, QTIM and AOMIC come with "
    "no labels that tell sites apart, so adjusting for site leaves their gains as they are.",
    "Gain in R²",
)
if pooled:
    say(str(pooled))
if pooled and pooled.is_explained:
    say(
        "So on average one weighted sum of the measures, with simple curves, does as well as a kernel. What is left cannot be "
        f"distinguished from zero, and its upper 95% limit is {amount(pooled.after.high)}."
    )
    alone = controlled.where(label=POOLED).rows.set_index("panel")
    if (
        "curved target" in alone.index
        and alone.low["curved target"] <= 0
        and alone.high["curved target"] < pooled.before.mean
    ):
        say(
            "On average the curved target does most of this by itself: it leaves a gain of "
            f"{amount(alone.difference['curved target'])}, with an upper limit of {amount(alone.high['curved target'])}. That does not show that scanners play no part. Sites cover different "
            "ages, so a curve removes some of the effect of site, and adjusting for site removes some of the curvature."
        )
before, after = (controlled.where(panel=panel).rows for panel in (NO_CONTROL, ALL))
chapter.forest(
    in_panels(Gains(pd.concat([before, after]))),
    apart,
    "The gain of kernel models for age, cohort by cohort",
    "The average weighs each cohort by its precision, so a large one counts most. The cohorts were recruited independently, but we could not check that nobody took part in two.",
    "Gain in R²",
)
rise = after.set_index("label").difference - before.set_index("label").difference
if hurt := list(rise.index[rise > 0.05]):
    say(
        f"In {joined(hurt)} the estimate is higher after the controls than before. That need not be real: "
        "a curve that is fitted to few people adds noise, and so can make the linear model worse."
    )

# %% [markdown]
# ## Is it the same for other measures, and for networks?

# %%
measures = chapter.labelled(names.rbc("age", adjusted=False))
by_measure = Gains(
    pd.concat([after_controls(measures, family=family).rows for family in ("kernel", "deep")])
)
say("We ran the same controls on all four of RBC's kinds of measure.", by_measure.networks_ran_on())
chapter.forest(
    in_rows(by_measure),
    measures,
    "The gain over linear models for age in RBC",
    "The four kinds of measure come from the same children, so we do not average them.",
    "Gain in R²",
)
if kept := by_measure.where(panel="curved target").wins:
    say(f"Here the curved target is not always enough: it leaves a clear gain for {kept.labels}.")
if left := by_measure.where(panel=ALL):
    say("**With all the controls together.**", left.in_words(every="measure"))

# %% [markdown]
# ## Is it the range of ages?
#
# One might think that kernels can win only where the ages are spread widely. IXI spans 20 to 86
# years, and RBC only 6 to 22. Neither is adjusted for site here.

# %%
wide, narrow = (Gains.of(apart).where(label=label, family="kernel") for label in ("IXI", "RBC"))
say(
    Gains.of({label: apart[label] for label in ("RBC", "IXI")})
    .where(family="kernel")
    .in_words("in")
)
if narrow.always_win and wide.never_win:
    say(
        "So no: a win does not need a wide range of ages, at least in youth, when the brain changes fast. Whether a wide range helps is left "
        "open, because IXI is small and could hide a gain."
    )
elif narrow and wide:
    say("These two cohorts therefore do not settle whether the range matters.")

# %% [markdown]
# ## On your own data
#
# A run tries these controls by itself after every win, and its report says which of them remove the
# gain. To run them whatever the verdict:
#
# ```
# braincurves run participants.tsv aseg.tsv --target age --explain always --out run
# ```

# %%
chapter.close("cohorts")
