# %% [markdown]
# # What a learning curve shows
#
# "Which model is best?" has no answer until you say how much data you have. A learning curve
# answers it for every sample size at once: train on 30 rows, then on more and more, and score each
# model on rows that it has never seen.
#
# Every model on this page was trained while the page was built, on 1,797 small images of digits
# that come with scikit-learn.

# %% tags=["parameters"]
profile = "quick"
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
import pandas as pd
from sklearn.datasets import load_digits

from braincurves.book.chapter import Chapter
from braincurves.book.prose import say, table, tell

chapter = Chapter(profile, models, sizes, splits, seed, recompute)

# %% [markdown]
# ## Three kinds of model
#
# - A **linear** model, here logistic regression, gives each pixel a weight and adds them up.
# - A **kernel** model, here a support vector machine with an RBF kernel, compares a new image with
#   the training images, so it can draw curved boundaries.
# - A **deep** model, here a network with two hidden layers, learns its own features.
#
# Each has settings that trade flexibility against overfitting. So the rows are split three ways:
# models learn on the **training** set, their settings are chosen on the **validation** set, and the
# score comes from the **test** set, which decided nothing. The whole split is then drawn again
# several times.

# %% tags=["show-input"]
X, y = load_digits(return_X_y=True)
y = pd.Series(y, name="digit")
digits = chapter.train(
    X, y, name="digits", models="logistic,svm-rbf,mlp", splits=5, explain="never"
)

# %%
chapter.curves(
    digits,
    "Test accuracy against training size. Click a model in the legend to single it out.",
    title="Reading small digits",
)

# %% [markdown]
# ## Reading the curve
#
# The size axis is logarithmic, so equal steps multiply the data. Look at three things: the
# **height** of a curve at your size, its **slope** there, which is what more data would buy, and
# the **gap** between curves, which is what another model would buy.

# %%
means = digits.scores.pivot_table("test_score", "n_train", "model", sort=False)
table(means.rename_axis(index="training size", columns=None).reset_index())
best = means.drop(columns="baseline")
say(
    f"From the smallest training set to the largest, the best accuracy rises by "
    f"{best.iloc[-1].max() - best.iloc[0].max():.3f}. At the largest, the best and the worst "
    f"model are {best.iloc[-1].max() - best.iloc[-1].min():.3f} apart."
)

# %% [markdown]
# ## Is the gap real?
#
# Two bands can overlap while one model wins in every split, because an easy test set lifts both.
# So subtract the scores within each split, and put an interval on that difference.

# %%
chapter.gains(digits, "Each nonlinear family's accuracy minus the linear family's.")
tell(digits)

# %% [markdown]
# ## Summary
#
# - A comparison of models holds at one training size. The curve shows it at all of them.
# - Judge a gap by the interval of the paired difference, not by which line is on top.

# %% tags=["remove-input"]
chapter.close("learning_curves")
