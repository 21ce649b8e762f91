# %% [markdown]
# # The design
#
# {cite:t}`schulz2019` asked whether brain images hold nonlinear structure that today's sample sizes
# can exploit. Their design, Figure 1 of the paper, runs the same models at the same training sizes
# on brains and on reference data where nonlinear models are known to win. If the curves fan out on
# the reference data and not on brains, the method works and the difference lies in the data.

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
import pandas as pd

from braincurves.book.chapter import Chapter
from braincurves.book.prose import picture, table

chapter = Chapter(profile, models, sizes, splits, seed, recompute)

# %% [markdown]
# ## A. The data
#
# Two sets of 28 × 28 images in ten classes are the reference.

# %%
picture("mnist", "MNIST: one handwritten digit of each class.")
picture("fashion", "Fashion-MNIST: one piece of clothing of each class.")

# %% [markdown]
# A brain scan can be handed to a model in several forms. **Structural measures** are a table of
# each region's volume or thickness. A **connectome** holds the partial correlation between each
# pair of regions at rest. **Voxels** are the scan's intensities in grey matter, and **slices** are
# its three central planes. These pictures are templates and means: none shows a person.

# %%
picture("mean_connectome", "The mean connectome of ABIDE, which stands in for UK Biobank.")
picture("grey_matter", "The voxels that are used, in orange.")
picture("mean_slices", "The mean slices of IXI, which stands in for UK Biobank.")

# %%
names = {
    "MNIST": "mnist",
    "Fashion-MNIST": "fashion",
    "Four open cohorts (stand-in)": "lifespan-classes",
    "ABIDE (stand-in)": "connectomes-classes",
    "IXI voxels (stand-in)": "voxels-f-test-age",
    "IXI slices (stand-in)": "axial-age",
}
studies = {label: chapter.study(name) for label, name in names.items()}
table(
    pd.DataFrame(
        {
            "data": label,
            "rows": f"{results.run.pool or results.run.n_rows:,}",
            "features": f"{results.run.n_features:,}",
            "target": results.run.target,
            "largest training size": f"{results.scores.n_train.max():,}",
        }
        for label, results in studies.items()
    )
)

# %% [markdown]
# ## B. The models
#
# | family | for classes | for a number | tuned |
# | --- | --- | --- | --- |
# | linear (red) | LDA, logistic regression, linear SVM | ridge, lasso | the penalty |
# | kernel (green) | SVMs with RBF, polynomial and sigmoid kernels | kernel ridge with the same three, and SVR | the penalty and the kernel's shape |
# | deep (blue) | a dense network; on images, two convolutional ones | the same | the L2 penalty |
#
# [Methods](../book/methods.md) gives each grid, and lists where we depart from the paper.
#
# ## C. The curves
#
# Each split sets validation and test rows aside, and trains on growing, nested subsets of the rest.
# All models see the same rows. One model at one size on one split is a **cell**, and a curve is the
# mean of its cells at each size.

# %%
chapter.curves(studies["MNIST"], "The product of the design, here for MNIST.")

# %% tags=["remove-input"]
chapter.close("design")
