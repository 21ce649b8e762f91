# %% [markdown]
# # Structure and connectivity
#
# The central result of {cite:t}`schulz2019`, Figure 2B, is what happens when the same models meet
# brain data: on UK Biobank, the curves of all three families lay on top of each other, and none had
# levelled off at 8,000 people. The target has ten classes, like the digits: sex crossed with the
# quintile of age.
#
# Open cohorts stand in for UK Biobank here. They pool many scanners, and each site recruited its own
# ages, so a model can score by recognising the site. The charts mark what site alone achieves.

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False
ukb = []  # a UK Biobank export, to use in place of the open cohort
withdrawn = []  # its withdrawal lists
ukb_connectomes = []  # the folder of its <eid>_25753_2_0.txt files

# %%
from braincurves.book.chapter import Chapter, uk_biobank
from braincurves.book.prose import say, tally, tell

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank")

# %% [markdown]
# ## Structural measures
#
# Cortical thicknesses and subcortical volumes from FreeSurfer, pooled over four cohorts.

# %%
fields = "25001-25025,25782-25920"
structure = chapter.study("lifespan-classes", **uk_biobank(ukb, withdrawn, features=fields))
chapter.curves(structure, "Figure 2B.1: structural measures.")
tell(structure, outlook=True)

# %% [markdown]
# ## Connectomes
#
# Partial correlations at rest. ABIDE's 100 parcels give 4,950 of them, where UK Biobank has 1,485.

# %%
files = ukb_connectomes and [*ukb, *ukb_connectomes]
connectomes = chapter.study("connectomes-classes", **uk_biobank(files, withdrawn))
chapter.curves(connectomes, "Figure 2B.2: connectomes.")
tell(connectomes, outlook=True)

# %% [markdown]
# ## Do the families part?

# %%
studies = {"Structural measures": structure, "Connectomes": connectomes}
chapter.verdicts(studies, "The gain over linear models at the largest size.")
say(tally(studies))

# %% [markdown]
# The classes differ in size, so the score is balanced accuracy, for which chance is 0.1.
# [The next chapter](cohorts.ipynb) takes sex and age apart, and site out.
#
# With UK Biobank's own files, this page runs the published protocol:
#
# ```
# braincurves book brain_measures -p ukb ukb.csv -p ukb_connectomes connectomes/
# ```

# %% tags=["remove-input"]
chapter.close("brain_measures")
