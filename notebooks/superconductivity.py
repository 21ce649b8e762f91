# %% [markdown]
# # Superconductors
#
# Digits and clothing are images, and brain measures are a table. Can nonlinear models win on a table
# at all? The reference of {cite:t}`schulz2019` is the temperature below which a material
# superconducts, predicted from 81 properties of its elements.
#
# We have a random fifth of the published table. Some materials appear in it several times with the
# same features, and each such set stays on one side of every split. Otherwise a flexible model would
# be rewarded for remembering them.

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
from braincurves.book.chapter import Chapter
from braincurves.book.prose import tell

chapter = Chapter(profile, models, sizes, splits, seed, recompute)

# %%
materials = chapter.study("superconductivity")
chapter.curves(materials, "Critical temperature from a fifth of the UCI table.", forecast=True)
tell(materials, outlook=True)

# %% [markdown]
# ## When does the lead appear?
#
# Boosted trees are not in the paper. They are here because reviewers ask for them on tables.

# %%
chapter.gains(materials, "The gain over the best linear model at each size.")

# %% tags=["remove-input"]
chapter.close("superconductivity")
