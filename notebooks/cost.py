# %% [markdown]
# # What does a gain cost?

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
from braincurves.book import charts, names
from braincurves.book.chapter import Chapter
from braincurves.book.cost import cost_in_short, cost_in_words
from braincurves.book.prose import answer, say

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank")
age = chapter.study(names.rbc("age")["area"])
answer(cost_in_short(age))

# %% [markdown]
# If two models predict equally well, the cheaper one is the better choice. How much more computing
# does a nonlinear model take, and what does that buy? We count the time to tune a model on one
# split, since tuning is part of the price. To try a kind of model is to try all the models of that
# kind, so the text adds up their times.

# %%
caption = "Age from cortical area in the Reproducible Brain Charts, which stand in for UK Biobank. Higher is better, and further left is cheaper. Ridge and lasso are linear, krr is kernel ridge regression, svr is support vector regression, and mlp is a neural network."
charts.figure(charts.costs(age), caption, alt=f"{caption} {cost_in_words(age)}")
say(cost_in_words(age))
say("**On handwritten digits, for comparison.**", cost_in_words(chapter.study("mnist")))

# %% [markdown]
# These are the times of this package's solvers on one core of a shared machine. Its speed varies by
# a factor of two, and the models were not all timed together, so only larger ratios mean much. A
# loop over scikit-learn takes [many times longer](../book/manual/speed.md), and a GPU would move
# networks to the left.
#
# Even an hour of computing is little beside the time that it takes to scan a cohort. So cost is a
# reason to use the linear model after a tie, but a weak reason to skip the comparison.
#
# ## On your own data
#
# This forecasts the time and the memory, and fits nothing:
#
# ```
# braincurves run participants.tsv aseg.tsv --target age \
#     --models linear,kernel,mlp --dry-run
# ```

# %%
chapter.close("cost")
