# %% [markdown]
# # A ledger of claims
#
# Which of the two papers' results hold up? This page lists every number and every claim in the
# results of {cite:t}`schulz2019` and {cite:t}`guerdan2019`, in our words, beside what we measured.
# Each status is computed from the scores, by [the rule below](#the-rule). Where we did not follow a
# paper, [the methods say so](../book/methods.md#where-we-depart-from-the-papers).

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %% tags=["remove-input"]
from braincurves.book import claims
from braincurves.book.chapter import Chapter
from braincurves.book.claims import GUERDAN, SCHULZ, slips
from braincurves.book.claims.page import show, show_summary
from braincurves.book.prose import say

chapter = Chapter(profile, models, sizes, splits, seed, recompute)
ledger = claims.make_ledger(chapter.studies(claims.study_names()))
show_summary(ledger)

# %% [markdown]
# A {term}`stand-in` is an open cohort in the place of UK Biobank or ABCD. It tests whether a claim
# carries over to other people, and can neither confirm nor refute it for the paper's own.
# *Inconclusive* is not support. The claims overlap and differ in weight, so these counts are no grade.
#
# ## The rule
#
# All figures are in per cent or in points, R² included. Ours come with a
# [95% interval](verdict.ipynb), and the paper's with its deviation over splits.
#
# **A number.** The paper's mean is uncertain too, so we give it the same kind of interval, from its
# deviation and its 20 splits. The *gap* is ours minus theirs, and its interval joins the two. Where
# the paper gives no deviation, ours serves.
#
# | status | the gap's interval |
# | --- | --- |
# | reproduced | includes 0, and lies within two of the paper's deviations, or within 1 point |
# | differs | excludes 0, however small the gap |
# | inconclusive | includes 0, but is too wide to show agreement, as with few splits |
# | needs restricted data | does not exist: a stand-in's score is for comparison only |
#
# About one number in twenty will differ by chance. Numbers on one dataset share their images, so they
# tend to miss together.
#
# **A statement** becomes one or more checks on a difference, with the book's {term}`margin` of 1 point.
#
# | expected | holds if the interval | fails if it |
# | --- | --- | --- |
# | a gain | is above 0 | is below 0, or shows a tie |
# | a tie | includes 0, within the margin | excludes 0 |
# | no gain | ends below the margin, and does not fail | is above 0 |
# | under, over | is on that side of the bound | is on the other |
#
# A statement is *reproduced*, or *seen on a stand-in*, only if all its checks hold. It *differs*, or
# is *contradicted on a stand-in*, if one fails even after Bonferroni's correction for their number. A
# check that fails only without the correction *leans against* it. All else is inconclusive.
#
# Two kinds of result are never counted: a tie between models that do not beat the baseline, and a
# loss or a tie by networks that had only the `quick` schedule. Claims about all sizes on brains are
# checked at the stand-in's largest.
#
# ## Schulz et al. (2019)
#
# ### Conclusions

# %% tags=["remove-input"]
show(ledger.part(SCHULZ, "Conclusions"))

# %% [markdown]
# ### 60,000 digits
#
# The paper sets these beside 91.7%, 98.6% and 98.9% from earlier work.

# %% tags=["remove-input"]
show(ledger.part(SCHULZ, "60,000 digits"))

# %% [markdown]
# ### Figure 2A.1: digits
#
# The curves are in [Digits and clothing](reference_images.ipynb).

# %% tags=["remove-input"]
show(ledger.part(SCHULZ, "Figure 2A.1"))

# %% [markdown]
# ### Figure 2A.2: clothing

# %% tags=["remove-input"]
show(ledger.part(SCHULZ, "Figure 2A.2"))

# %% [markdown]
# ### Figure 2B: structure and connectivity
#
# The target is ten classes of sex and age. Unlike UK Biobank, [the stand-ins](brain_measures.ipynb)
# span many ages and sites, and [either can favour a nonlinear model](cohorts.ipynb).

# %% tags=["remove-input"]
show(ledger.part(SCHULZ, "Figure 2B"))

# %% [markdown]
# ### Figure 3A: voxels
#
# [The stand-in](voxels.ipynb) is too small for ten classes, so its targets are age and sex.

# %% tags=["remove-input"]
show(ledger.part(SCHULZ, "Figure 3A"))

# %% [markdown]
# ### Figure 3B: slices
#
# [Here too](slices.ipynb) the targets are age and sex, so the paper's accuracies have no counterpart.

# %% tags=["remove-input"]
show(ledger.part(SCHULZ, "Figure 3B"))

# %% [markdown]
# ### Figure 4: a number, and two classes
#
# The curves are in [their own chapter](simpler_targets.ipynb).

# %% tags=["remove-input"]
show(ledger.part(SCHULZ, "Figure 4"))

# %% [markdown]
# ## Guerdan et al. (2019)
#
# Scores are the share of the mean prediction's error that a model removes: on validation rows in the
# paper, and on test rows here. For [intelligence](intelligence.ipynb) we have only volumes. All other
# checks predict [age beyond sex and brain volume](nineteen_models.ipynb), which is far easier.
#
# ### Conclusions

# %% tags=["remove-input"]
show(ledger.part(GUERDAN, "Conclusions"))

# %% [markdown]
# ### Figure 4: which model is best

# %% tags=["remove-input"]
show(ledger.part(GUERDAN, "Figure 4"))

# %% [markdown]
# ### Table 1: the nineteen rows
#
# Set A is volumes, B is shapes and C is both.

# %% tags=["remove-input"]
show(ledger.part(GUERDAN, "Table 1"))

# %% [markdown]
# ## Notes on the papers
#
# None of these overturns a conclusion, but they matter to anyone who compares numbers.
#
# ### In Schulz et al.
#
# We read the preprint, and have not checked these against the journal's version {cite:p}`schulz2020`.

# %% tags=["remove-input"]
say("\n".join(f"- {slip}" for slip in slips.schulz_slips()))

# %% [markdown]
# Two things are in the authors' public code and not in their text. It stops the kernel SVMs after
# 1,000 iterations, which can leave them unfinished on large, noisy classes, and so favour a tie with
# linear models. And it reads age from the recruitment visit (field `21003-0.0`), years before the
# scan. We follow neither.
#
# ### In Guerdan et al.

# %% tags=["remove-input"]
say("\n".join(f"- {slip}" for slip in slips.guerdan_slips()))

# %% [markdown]
# {cite:t}`abrol2021` dispute the conclusion that deep models gain nothing on brains.
# [The discussion](discussion.ipynb) takes up their case.

# %% tags=["remove-input"]
chapter.close("claims")
