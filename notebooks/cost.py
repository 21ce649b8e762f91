# %% [markdown]
# # What does a gain cost?
#
# If two models predict equally well, the cheaper one is the better choice. So how much more
# computing does a nonlinear model take, and what does that buy? Each line below follows one model
# from the smallest training set to the largest. Higher is better, and further left is cheaper.
#
# A model's time covers its whole grid of settings on one split, since tuning is part of the price.

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
from braincurves.book.chapter import Chapter
from braincurves.book.cost import cost_in_words
from braincurves.book.prose import say

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank")

# %% [markdown]
# ## On images

# %%
digits = chapter.study("mnist")
chapter.costs(digits, "Handwritten digits: accuracy against CPU time.")
say(cost_in_words(digits))

# %% [markdown]
# ## On brains

# %%
classes = chapter.study("lifespan-classes")
chapter.costs(classes, "Sex and age group from structural measures: score against CPU time.")
say(cost_in_words(classes))

# %%
age = chapter.study("lifespan-age-beyond-site")
chapter.costs(age, "Age within sites, from structural measures: score against CPU time.")
say(cost_in_words(age))

# %% [markdown]
# ## How to read these times
#
# - A family's time is the sum over its models, and each time is the median over splits.
# - They are the times of this package's solvers on one core of a busy machine. A loop over
#   scikit-learn takes [many times longer](../book/manual/speed.md), and a GPU would move the
#   networks to the left.
# - A finer grid costs more. Each chart names its profile, and where the
#   networks had a smaller one, it flatters their cost.
# - Models of one split share their dot products, and the first to need them pays for them.
#
# Even an hour of computing is little beside the time that it takes to scan a cohort. So cost is a
# reason to use the linear model after a tie, but a weak reason to skip the comparison.

# %% tags=["remove-input"]
chapter.close("cost")
