# %% [markdown]
# # Discussion
#
# Do nonlinear models beat linear ones on brain images? This page gathers what the chapters found,
# says how far it reaches, and what we would do with a new cohort. Verdicts are at each study's
# largest training size. Gains are in accuracy or R², where 0.01 is one point, with their 95% interval.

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
from braincurves.book.claims import GUERDAN, SCHULZ, findings
from braincurves.book.claims.page import count_statuses
from braincurves.book.prose import say, tally

chapter = Chapter(profile, models, sizes, splits, seed, recompute)
studies = chapter.studies([*claims.study_names(), *claims.BRAIN_STUDIES])
ledger = claims.make_ledger(studies)


def among(*names):
    return {name: studies[name] for name in names if name in studies}


reference = among("mnist", "fashion", "mnist-parity", "superconductivity")
brains = among(*claims.BRAIN_STUDIES)

# %% [markdown]
# ## What we found

# %% tags=["remove-input"]
say(
    f"**On digits, clothing and superconductors**, which are known to be nonlinear: {tally(reference)}\n\n"
    f"**On the age and sex of brains**, in open cohorts: {tally(brains)} "
    f"{findings.quick_networks(brains)} {findings.still_rising(brains)}\n\n"
    f"{findings.overview(brains)}"
)

# %% [markdown]
# *Inconclusive* says that a cohort is too small to tell. It is no evidence that linear models suffice.
#
# ## For whom it holds
#
# The brain studies share participants, so they are not independent votes. Where a lead appears says
# more than how often.

# %% tags=["remove-input"]
say(findings.wins(brains))

# %% [markdown]
# Several of the cohorts pool sites that each recruited their own ages, and a flexible model can
# recognise a site. So a lead need not come from the brain.

# %% tags=["remove-input"]
say(findings.after_site(brains))

# %% [markdown]
# Taking site out also takes out much of the range of ages, and a lifetime's change in the brain is
# not a straight line. [These data cannot fully separate the two](cohorts.ipynb). Our findings speak
# most directly to someone who pools small studies over a wide range of ages. For thousands of adults
# on one scanner, the paper's own result is the better guide.
#
# ## Beside the papers
#
# [The ledger](claims.ipynb) has every claim, and the rule behind each status.
#
# ### Schulz et al.


# %% tags=["remove-input"]
def compare(paper):
    own = ledger.where(f"paper == {paper!r}")
    say(f"Of {len(own.claims)} claims, {count_statuses(own)}. The main ones:")
    say(findings.statuses(ledger.part(paper, "Conclusions")))
    say(findings.disagreements(own.where("figure != 'Conclusions'")))


compare(SCHULZ)

# %% [markdown]
# ### Guerdan et al.

# %% tags=["remove-input"]
compare(GUERDAN)

# %% [markdown]
# Whether their best model beats the mean on ABCD itself is [a question of luck](winners_curse.ipynb)
# that only more participants can settle.
#
# ## The case against
#
# {cite:t}`abrol2021` hold that comparisons like these are unfair to deep learning. A network's main
# advantage is that it learns its own representation, and features made beforehand take that away.
# They compared the methods on structural scans, over several classification and regression tasks, and
# report that networks trained by the field's usual practice scaled well and did substantially better.
#
# The objection applies to this book. Regional measures, connectomes and reduced voxels are all made
# beforehand. Slices and crops keep the image, but only a part of it, and no network here sees a whole
# volume.

# %% tags=["remove-input"]
tried = brains | among("guerdan-crops-residual")
say(f"{findings.networks(tried)} {findings.quick_networks(tried)}")

# %% [markdown]
# So nothing here tests their claim, and both sides can be right. *Given these features, is a linear
# model enough?* is one question. *Would a network find better features in the scan?* is another. On
# the first, {cite:t}`he2020` found that three kinds of network did about as well as kernel regression
# on the connectomes of almost 10,000 people, and the journal version of Schulz et al. keeps the
# preprint's conclusion for the methods that it examined {cite:p}`schulz2020`.
#
# ## Limits

# %% tags=["remove-input"]
largest = max((results.scores.n_train.max() for results in brains.values()), default=0)
say(
    f"""
- **Other people.** We had neither UK Biobank nor ABCD. Our largest training set of brains has
  {largest:,} rows, and the paper's has 8,000.
- **Wide intervals.** {findings.resolution(brains)} A smaller gain will mostly go unseen.
- **Few targets.** We predict age, sex and intelligence. Disease may behave otherwise, above all where
  a lesion can lie anywhere in the brain.
- **Plain networks.** They are the papers' designs, with no augmentation and no pretraining, and only
  their penalty is tuned.
- **Known sites.** Test rows come from the sites that the models trained on. A new scanner is a harder test.
"""
)

# %% [markdown]
# The methods list [every departure from the papers](../book/methods.md#where-we-depart-from-the-papers).
#
# ## Advice
#
# 1. **Start with a tuned linear model, and the baseline.** Until one beats the other, the choice of
#    family hardly matters.
# 2. **Compare on the same splits, with an interval.** Two means and a plain t test will find
#    differences that a new cohort does not have {cite:p}`nadeau2003`.
# 3. **Doubt a nonlinear win until you have tried site.** The run tries that, and a curve, after
#    every win. Use `--group site` to test on new sites. Do not just regress confounds out of the features: that
#    can leak them to a nonlinear model {cite:p}`hamdan2023`.
# 4. **Read the curve before you change the model.** Set what a nonlinear family gains beside what
#    [the forecast](forecast.ipynb) gives for twice the participants.
# 5. **Report *inconclusive* as such**, with the largest gain that the interval allows.
# 6. **Choose on one set, and report on another.** The best of many validation scores flatters its model.
# 7. **With thousands of scans, try a network on whole volumes.** A tie on derived features does not
#    rule out its winning there.
#
# [Your own cohort](own_cohort.ipynb) shows how to run the comparison.

# %% tags=["remove-input"]
chapter.close("discussion")
