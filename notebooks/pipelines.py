# %% [markdown]
# # Two ways from a scan to a score
#
# The 2019 ABCD challenge asked for children's fluid intelligence from a T1 scan, after site,
# demographics and brain volume had been regressed out of it. {cite:t}`guerdan2019` entered with two
# pipelines, their Figures 1 to 3: hand-made shape features with classical regressors, and 3D
# networks on the voxels themselves. They expected the networks to win, and the regressors did.

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
from braincurves.book.chapter import Chapter
from braincurves.book.prose import picture, say

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="ABCD")

# %% [markdown]
# ## Regions
#
# Both pipelines start from a scan whose grey matter has been cut into regions.

# %%
picture("atlas_regions", "The grey matter of the SRI24 atlas, a hue for each region.")

# %% [markdown]
# ## Shapes
#
# `braincurves extract shapes` describes the largest piece of each of the 100 largest regions with
# five numbers. Two give its size: **volume** and **surface area**. Three are ratios that are 1 for
# a ball: **elongation** rises as a region becomes a rod, **flatness** as it becomes a plate, and
# **roundness** falls as its surface grows for its volume. The same five for all grey matter, and for
# the rest of the brain, make 510.

# %%
picture("shape_examples", "Four regions of the atlas, from the side and from the edge.")

# %%
a, b, c = (chapter.study(f"guerdan-{name}-age").run for name in "abc")
say(
    f"""Ridge, lasso, SVR, gradient boosting and AdaBoost are then tuned on three sets of features.
The counts are those of IXI, whose {a.n_participants} people stand in for ABCD.

| set | features | how many |
| --- | --- | --- |
| A | the region volumes that come with the scans | {a.n_features} |
| B | the shapes | {b.n_features} |
| C | both, through PCA, with the number of components tuned too | {c.n_features} before PCA |"""
)

# %% [markdown]
# ## Crops
#
# `braincurves extract crops` cuts a cube of 32³ voxels around each region in each hemisphere. One 3D
# ResNet for each pair of regions takes the two cubes separately, a dense layer joins them, and a
# single output gives the score. AdaBoost then combines the regions' scores. It is fitted on people
# whom the networks did not train on, or it would trust whichever network had overfitted most.
#
# There are three such ensembles: on each region's grey matter, on the rest of its cube, and on both.

# %%
picture("crop_examples", "A slice through one pair's crops, from the atlas's template.")

# %% tags=["remove-input"]
chapter.close("pipelines")
