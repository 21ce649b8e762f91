# %% [markdown]
# # Discussion

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
from braincurves.book import claims, findings
from braincurves.book.chapter import Chapter
from braincurves.book.gains import cut_short
from braincurves.book.prose import answer, say

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank")
found = findings.gather(chapter)
answer(found.advice)

# %% [markdown]
# [The front page](index.ipynb#what-we-found) has our findings. This page asks how far they reach,
# and what to do with a new cohort.
#
# ## Do the papers hold?
#
# These are the papers' main claims. An open cohort can show whether a claim carries over to other
# people. It can neither confirm nor refute it for the paper's own. [The ledger](claims.ipynb) has
# all the others.

# %%
studies = chapter.studies(claims.study_names())
say(findings.papers_in_words(claims.make_ledger(studies)))

# %% [markdown]
# Our cohorts are not like UK Biobank. Most of their participants are young, and they merge many
# scanners. So our findings speak most directly to someone who merges studies of development. For
# thousands of older adults on one scanner, the paper's own result is the better guide.
#
# ## The case against
#
# {cite:t}`abrol2021` hold that comparisons like these are unfair to deep learning. A network's main
# advantage is that it learns its own features, and measures made beforehand take that away. They
# gave networks whole structural scans, and report that these did substantially better than
# classical models.
#
# The objection applies to this book. Regional measures, connectomes and reduced voxels are all made
# beforehand. Slices and cubes keep only a part of the image, and no network here sees a whole scan.
#
# So both sides can be right. *Given these measures, is a linear model enough?* is one question.
# *Would a network find better measures in the scan?* is another. On the first, {cite:t}`he2020`
# found that three kinds of network did about as well as kernel regression on the connectomes of
# almost 10,000 people. The journal version of Schulz et al. also keeps the preprint's conclusion
# for the methods that it examined {cite:p}`schulz2020`.
#
# ## Limits

# %%
brains = [
    each
    for each in studies.values()
    if not each.run.dataset.startswith(("mnist", "fashion", "super"))
]
largest = max((each.scores.n_train.max() for each in brains), default=0)
on_images = max((each.scores.n_train.max() for each in brains if each.run.image_shape), default=0)
say(
    f"""- **Smaller samples.** We trained on at most {largest:,} brains, and on at most {on_images:,} as images. The paper had 8,000.
- **Few targets.** We predict age, sex, intelligence and general mental health. A disease may behave otherwise,
  above all where a lesion can lie anywhere in the brain.
- **Plain networks.** They are the papers' designs, with no pretraining, and only their penalty is tuned. {cut_short(brains, "the studies of brains that test the papers' claims")}
- **Known sites.** Test participants come from the sites that the models trained on. A new scanner is a harder test.
- **Many comparisons.** The studies share participants, and no interval is corrected for their number."""
)

# %% [markdown]
# The methods list [every departure from the
# papers](../book/methods.md#where-we-depart-from-the-papers).
#
# ## Advice
#
# 1. **Start with a tuned linear model.** Until it beats guessing, the choice of model hardly matters.
# 2. **Compare on the same splits, with an interval.** A plain t test over splits finds
#    differences that a new cohort does not have {cite:p}`nadeau2003`.
# 3. **Doubt a nonlinear win until you have tried a curve and the site.** Do not just regress the site out of the
#    measures, because a nonlinear model can still read it {cite:p}`hamdan2023`.
# 4. **Read the curve before you change the model.** Set what a nonlinear model gains beside what
#    [the forecast](forecast.ipynb) gives for twice the participants.
# 5. **When there is no clear gain, report the largest that the interval allows.** It is not the same as no difference.
# 6. **With thousands of scans, try a network on whole volumes.** A tie on regional measures does not rule out its winning there.
#
# [Your own cohort](own_cohort.ipynb) shows how to run the comparison.

# %%
chapter.close("discussion")
