# %% [markdown]
# # Does anything leak?

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
from braincurves.book import stored
from braincurves.book.chapter import Chapter
from braincurves.book.prose import answer, at_least, say, table
from braincurves.book.simulations import flaws, nulls, traps

chapter = Chapter(profile, models, sizes, splits, seed, recompute)
best = traps.summary(stored.stored_table("simulated-traps"))
answer(
    "In simulated cohorts with nothing to learn, the best guarded model scored "
    f"{(best.guarded - best.chance).max():z.2f} above chance."
)

# %% [markdown]
# A flexible model is better than a linear one at many things that you do not want: recognising a
# sibling, a second visit or a scanner. Each looks exactly like a win for nonlinearity. This chapter
# builds simulated cohorts in which there is nothing to learn, and checks that nothing is learnt.

# %% [markdown]
# ## A false win
#
# Three scanners differ in the mean and the spread of their measures, and the target depends on the
# site alone.

# %%
scanners, guard = traps.traps(500, seed)["a number that is only site"]
scanners |= {"name": "simulated scanners", "models": "ridge,krr-rbf"}
runs = {
    "site ignored": chapter.train(**scanners),
    "adjusted for site": chapter.train(**scanners, **guard),
}
chapter.panels(
    runs,
    "Three simulated scanners",
    "Simulated data, in which the brain says nothing about the target.",
)

# %% [markdown]
# Regressing site out of the measures would not be enough: that removes each scanner's mean, and a
# kernel reads the site back from the spread {cite:p}`hamdan2023`.
# So `--confounds` takes the confound out of the target
# too. For classes it weights the participants instead, until the confound alone predicts nothing.

# %% [markdown]
# ## Five traps
#
# Each simulated cohort has 1,000 scans. The table gives the highest mean test score of any linear,
# kernel or boosted model at any training size. Chance is 0 for R², and 0.5 for the two classes.
# Relatives and repeat visits leak only with `--likeness off`, which the unguarded runs have.

# %%
table(best.reset_index())

# %% [markdown]
# | trap | guard | what you do |
# | --- | --- | --- |
# | selecting features on everybody | imputation, scaling and reductions are fitted on each training set | nothing: it cannot be turned off |
# | repeat visits, or one scan under two ids | they are known by their ids or their likeness, and stay on one side of every split | nothing |
# | relatives | families stay on one side of every split | keep the column of families, or name it with `--group` |
# | site | taken out of measures and target, or balanced by weights | `--confounds site`; the report warns if site predicts the target |
#
# Two controls come with every study. The **baseline** ignores the data, and shows what chance
# looks like. `--permute` shuffles the target and runs the whole pipeline: if a model then beats the
# baseline, something leaks.

# %% [markdown]
# ## Flaws that favour a flexible model
#
# Nearly every flaw in a cohort hurts a linear model more than a kernel, and so looks like
# nonlinearity. For each flaw below we simulated 100 cohorts of 900 scans whose truth is linear, and
# set ridge against RBF kernel ridge with the default options. Cohorts with sites are adjusted for
# them. In 40 more, a tenth of the target's variance is an interaction, which the guards must leave
# alone. For the last flaw, the linear cohorts have two classes as their target.

# %%
trials = stored.stored_table("simulated-flaws")
flawed, linear = flaws.summary(trials), trials.query("interaction == 0")
table(flawed.reset_index())
say(
    f"A kernel won in {(linear.verdict == 'better').sum()} of the {len(linear):,} linear cohorts. Whatever "
    f"the flaw, it found the interaction in {at_least(flawed['interaction found'].min())} of the others."
)

# %% [markdown]
# [The methods](../book/methods.md#before-a-model) say how each is handled. A ceiling on the target,
# or a site that is not adjusted for, really does bend the relation. There a kernel wins, and [the
# run says why](verdict.ipynb#is-the-explanation-right).

# %% [markdown]
# ## Can a p-value be trusted?
#
# We simulated cohorts of about 300 people in which the brain says nothing about the target, except
# that relatives and the people of one site are alike in both. A sound test gives a p of 0.05 or
# less in about 5% of them. The table has the share for each family, among 200 cohorts of each kind.

# %%
table(nulls.summary(stored.stored_table("simulated-nulls")).reset_index())

# %% [markdown]
# ## On your own data
#
# Name the site and the families, and the other guards need nothing from you:
#
# ```
# braincurves run participants.tsv aseg.tsv --target age --confounds site \
#     --group family_id --out run
# ```

# %%
chapter.close("controls")
