# %% [markdown]
# # Digits and clothing
#
# Can this method see nonlinear structure where it is known to exist? Figure 2A of
# {cite:t}`schulz2019` says yes: on MNIST and Fashion-MNIST, kernel models pull away from linear ones
# as the data grow, and convolutional networks from both. These are the same public images, so here
# we can compare number with number.
#
# As in the paper, splits come from a pool of 9,300 images, with 650 each for validation and test.

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
from braincurves.book import claims, papers
from braincurves.book.chapter import Chapter
from braincurves.book.claims.page import count_statuses, numbers_table
from braincurves.book.prose import say, table, tell

chapter = Chapter(profile, models, sizes, splits, seed, recompute)

# %% [markdown]
# ## Handwritten digits

# %%
mnist = chapter.study("mnist")
chapter.curves(mnist, "Figure 2A.1: MNIST.", published=papers.schulz(mnist))
tell(mnist)

# %% [markdown]
# ## Clothing

# %%
fashion = chapter.study("fashion")
chapter.curves(fashion, "Figure 2A.2: Fashion-MNIST.", published=papers.schulz(fashion))
tell(fashion)

# %% [markdown]
# ## When does the lead appear?

# %%
for name, results in {"MNIST": mnist, "Fashion-MNIST": fashion}.items():
    chapter.gains(results, f"{name}: the gain over the best linear model at each size.")

# %% [markdown]
# ## Beside the paper
#
# The paper checks its models on 60,000 digits, and so do we, on one split. With 650 test images, one
# split's accuracy has a standard error of up to a point.

# %%
studies = {"mnist": mnist, "fashion": fashion, "mnist-60000": chapter.study("mnist-60000")}
numbers = claims.make_ledger(studies).where("gap.notna() and claim.str.startswith('Accuracy')")
table(numbers_table(numbers))
gaps = numbers.rows.gap
say(
    f"Of these {len(gaps)} values, {count_statuses(numbers)}. Ours is the higher in "
    f"{(gaps > 0).sum()}, and the widest gap is {gaps.abs().max():.1f} points."
    if len(gaps)
    else "These parameters give none of the paper's values with an interval."
)

# %% [markdown]
# The paper's values come with their deviation over splits, and ours with a 95% interval. A value is
# *inconclusive* where the two agree, but too loosely to call it reproduced. Those without a deviation
# are sums of the gains in the paper's text. [The ledger](claims.ipynb) gives the rule, the paper's
# other claims, and a slip in its figure for the best kernel on Fashion-MNIST.

# %% tags=["remove-input"]
chapter.close("reference_images")
