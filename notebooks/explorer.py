# %% [markdown]
# # Look up a verdict
#
# Choose the cohort and target that are most like yours, and the number of participants that you
# could train on. The brain cohorts are open ones, which stand in for UK Biobank and ABCD.

# %% tags=["parameters", "remove-input"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %% tags=["remove-input"]
from braincurves.book import stored
from braincurves.book.chapter import Chapter
from braincurves.book.explorer import explore

chapter = Chapter(profile, models, sizes, splits, seed, recompute)
computed = [name for name in stored.definitions() if stored.stored_results(name)]
explore(chapter.studies(computed), first="lifespan-age")

# %% [markdown]
# A verdict holds for its cohort, and yours will differ in ages, scanners and measures. To get your
# own, see [Your own cohort](own_cohort.ipynb). Looking through many verdicts also turns up some by
# chance: about one 95% interval in twenty misses the truth.

# %% tags=["remove-input"]
chapter.close("explorer")
