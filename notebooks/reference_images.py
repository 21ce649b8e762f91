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
from braincurves import papers
from braincurves.chapter import Chapter, say, table, tell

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
comparison = papers.beside_schulz(mnist, fashion, chapter.study("mnist-60000"))
table(comparison, digits=2)
tolerance = comparison.model.map({"cnn": 1.5}).fillna(3)
apart = comparison[comparison.difference.abs() > tolerance]
say(
    f"Of these {len(comparison)} values, {len(comparison) - len(apart)} lie within 3 points of "
    "the paper's, or 1.5 for the network."
    + "".join(
        f" We disagree on {model} for {data} at {size:,}, by {difference:+.1f} points."
        for data, model, size, *_, difference in apart.itertuples(index=False)
    )
)

# %% [markdown]
# The paper gives no values for logistic regression and the RBF kernel at 8,000, so those are sums
# of the gains in its text. They expose a slip: it calls 85.63% the *best* kernel on Fashion-MNIST,
# but its RBF gains add up to 86.36%, and 85.63% is its logistic figure plus the gain that it gives
# for the *worst* kernel.

# %% tags=["remove-input"]
chapter.close("reference_images")
