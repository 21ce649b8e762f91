# %% [markdown]
# # Digits, clothing and superconductors

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
from braincurves.book import claims, names, papers, recipe, stored
from braincurves.book.chapter import Chapter
from braincurves.book.claims.page import numbers_table
from braincurves.book.gains import Gains, amount, linear_scores
from braincurves.book.prose import answer, picture, say, table

chapter = Chapter(profile, models, sizes, splits, seed, recompute)
studies = chapter.labelled(names.REFERENCE)
gains = Gains.of(studies)
if gains.always_win:
    answer(
        f"Where nonlinear structure is known to exist, nonlinear models find it, and gain {gains.span}."
    )
elif gains.wins:
    answer(f"Nonlinear models beat linear ones on {gains.wins.labels}, by {gains.wins.span}.")
else:
    answer("With these parameters, no nonlinear model clearly beats the linear ones.")

# %% [markdown]
# Before we trust a tie on brains, we need to know that the method can see a win. Can it? Figure 2A
# of {cite:t}`schulz2019` uses two public sets of small images, each in ten classes. Their Figure 4
# adds a table: 81 properties of a material, from which to predict the temperature at which it
# superconducts.

# %%
picture("mnist", "The ten handwritten digits of MNIST.")
picture("fashion", "The ten kinds of clothing of Fashion-MNIST.")
images = {label: studies[label] for label in ("digits", "clothing")}
chapter.panels(
    images,
    "Telling ten classes of images apart",
    "After Figure 2A of Schulz et al. Press “Each model” for the single models, with the paper's values as rings.",
    published={label.capitalize(): papers.schulz(each) for label, each in images.items()},
)
say(linear_scores(images, "on"), Gains.of(images).in_words())

first = studies["digits"].verdict().query("family == 'deep'").head(1)
if (first.verdict == "better").any():
    say(
        f"On digits, networks already lead with {first.n_train.item():,} training images. So a "
        "nonlinear model does not always need a large sample, if it suits the data."
    )

# %% [markdown]
# ## A table
#
# Brain measures are a table, and not an image. The superconductors show whether nonlinear models
# can win on a table at all. We have a fifth of the published one.

# %%
chapter.curves(
    studies["superconductors"],
    "After Figure 4A.1 of Schulz et al. R² is the share of the variance that a model explains.",
    title="Predicting when a material superconducts",
)
say(gains.where(label="superconductors").in_words())
if gains.where(label="superconductors", family="trees"):
    say("The paper has no boosted trees. We add them because reviewers often ask for them.")

# %% [markdown]
# ## Why are our digits easier than the paper's?
#
# The paper and this book each draw 9,300 of the 70,000 digits once, and take all their splits from
# those. Our classical models score higher than the paper's. To find out why, we moved from our
# procedure to the authors' public code one difference at a time. Each row keeps the changes above
# it, and all use the book's own 20 splits or the authors'.

# %%
steps = recipe.summary(stored.stored_table("mnist-recipe"), stored.stored_results("mnist"))
table(recipe.readable(steps))
misses = (steps - steps.loc[recipe.PAPER]).abs()
gaps = misses.mean(axis="columns")
if gaps[recipe.IMAGES] < gaps[recipe.TEST_ONLY] / 2:
    say(
        "**It is the draw of images.** Our scores lie on average "
        f"{amount(gaps[recipe.TEST_ONLY])} from the paper's, and with the authors' own 9,300 images "
        f"they lie {amount(gaps[recipe.IMAGES])} from them. With their splits and their scaling "
        f"too, the furthest score is {misses.loc[recipe.SCALING].max():.4f} away. "
        "Repeating the splits cannot average out "
        "the luck of a sample from which they are all drawn. The same holds for a cohort."
    )

# %% [markdown]
# Their splits draw each training set anew. Their scaling leaves a pixel in its raw units if it is
# blank in every training image. Their solver stops logistic regression after 100 iterations.
#
# ## Number by number
#
# The paper gives a mean and its deviation over splits, and we give a 95% interval. A value is
# *inconclusive* where the two agree, but too loosely to call it reproduced. [The
# ledger](claims.ipynb#the-rule) has the rule.

# %%
named = {name: studies[label] for label, name in names.REFERENCE.items()}
ledger = claims.make_ledger(named | {"mnist-60000": chapter.study("mnist-60000")})
table(
    numbers_table(ledger.where("gap.notna() and claim.str.startswith('Accuracy')")),
    folded="Every accuracy that the paper gives",
)

# %% [markdown]
# ## On your own data
#
# The same images download by themselves, and make a good first test of [a model of your
# own](../book/manual/own-model.md):
#
# ```
# braincurves run fashion --models linear,kernel,cnn --profile quick --out fashion
# ```

# %%
chapter.close("reference_images")
