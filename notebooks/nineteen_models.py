# %% [markdown]
# # Nineteen models on one cohort
#
# Table 1 of {cite:t}`guerdan2019` sets the mean prediction beside five regressors on three sets of
# features, and three ensembles of 3D ResNets. We run the same 19 rows.
#
# No open set here has both scans and intelligence, so IXI's 181 people stand in for ABCD's 4,154,
# and the target is age. A single split of IXI would judge on 27 people, so we repeat it, and judge
# on test rows that chose nothing.

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False
abcd = ""  # the folder of the ABCD challenge, to use in place of IXI

# %%
from braincurves.book import charts, guerdan, stored
from braincurves.book.chapter import Chapter
from braincurves.book.prose import say, table

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="ABCD")

challenge = guerdan.challenge(abcd, stored.book_root() / "_build/abcd") if abcd else {}


def table_1(target, title):
    studies = {
        label: chapter.study(f"guerdan-{name}-{target}", **challenge.get(name, {}))
        for name, label in guerdan.SETS.items()
    }
    errors, run = guerdan.error_table(studies), studies["A"].run
    people = f"{'ABCD' if abcd else 'Stand-in for ABCD: IXI'}, {run.n_participants:,} people."
    note = f"{people} Means with 95% intervals; {studies['crops'].profiles()}."
    charts.figure(charts.error_removed(errors, title, note), f"Figure 4: {title.lower()}. {people}")
    table(guerdan.readable(errors), digits=1)
    rivals = errors[errors.model != "baseline"]
    best = rivals.loc[rivals.groupby("family", sort=False).gain.idxmax()]
    say(
        "The columns are mean squared errors. The best of each family removes: "
        + "; ".join(f"{row.gain:.0%} for {row.model} on {row.set}" for row in best.itertuples())
        + f". {(rivals.low > 0).sum()} of the {len(rivals)} beat the mean beyond doubt."
    )


# %% [markdown]
# ## The table

# %%
table_1("age", "Fluid intelligence" if abcd else "Age")

# %% [markdown]
# ## With the easy part taken out
#
# The challenge regressed demographics and brain volume out of its target. We do the same to age,
# with sex and brain volume, fitted on each split's training rows.

# %%
if abcd:
    say("The challenge's target is a residual already, so the table above is the whole of it.")
else:
    table_1("residual", "Age beyond sex and brain volume")

# %% [markdown]
# ## What ran, and what it shows
#
# Where the ResNets have rows, the charts name their profile. At `quick` they are two blocks deep and 4 filters wide, on
# the 2 largest pairs of regions. At `standard` they are ResNet-18 with 8 filters on 8 pairs, about two
# core-hours for each target, and `paper` has the full width and every pair. The paper gives no depth,
# so 18 is our choice. With about a hundred people to train on, and with fewer regions than the
# regressors see, the networks are at a far greater disadvantage than in the paper. So their rows say
# little about how they compare on a large cohort.
#
# Given the challenge's own folder, this page extracts the shapes and crops, uses the challenge's
# fixed split, and writes predictions for its test set under `_build/runs`:
#
# ```
# braincurves book nineteen_models -p abcd challenge/
# ```

# %% tags=["remove-input"]
chapter.close("nineteen_models")
