# %% [markdown]
# # Is the verdict right?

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
from braincurves.book.prose import answer, at_least, say, table, tell
from braincurves.book.simulations import causes, verdicts
from braincurves.data.simulate import factor_cohort

chapter = Chapter(profile, models, sizes, splits, seed, recompute)
shares = verdicts.summary(stored.stored_table("simulated-verdicts"))
answer(
    f"On simulated cohorts, the verdict's 95% interval held the true gain in {at_least(shares.coverage.min())} of "
    + (
        "cases, and "
        + (
            f"false wins reached {false:.1%}."
            if (false := shares["false better"].max())
            else "no win was false."
        )
    )
)

# %% [markdown]
# The papers judge their curves by eye. This book gives a verdict, and a verdict is only worth
# having if it is wrong as seldom as it claims. So we try it on simulated cohorts, where the truth
# is known.
#
# ## How it is reached
#
# In each split, 30% of the participants are held out and dealt into six groups. Each group scores
# the linear model and the nonlinear model that the other five groups chose, so nobody is scored by
# a choice that they had a part in. The verdict rests on the 95% interval of the mean difference
# over up to 24 splits:
#
# | verdict | the interval |
# | --- | --- |
# | better, worse | excludes 0 |
# | equivalent | includes 0, and lies within the margin, ±0.01 unless you set `--margin` |
# | inconclusive | anything else |
# | no skill | is beside the point, as the leading family does not clearly beat the baseline |
#
# Splits of one cohort share their participants, so they agree more than new cohorts would, and a
# plain t interval is too narrow. We widen it with the correction of {cite:t}`nadeau2003`. Over J
# splits, the variance of the mean is s² × (1/J + 1.25 × scored participants / all others). However
# many splits you run, the second term stays, and only more participants shrink s. The factor of
# 1.25 is ours. Stratified splits all have the same spread of the target, which new cohorts do not,
# and we set the factor on other simulated cohorts than those below.

# %% [markdown]
# ## One simulated cohort
#
# Five hundred people have 100 measures, which share 12 factors. The target is mostly linear in
# three of the factors. A small part is a square and a product, which no linear model can see.

# %%
X, y = factor_cohort(verdicts.N_PEOPLE, seed, curved=True)
cohort = chapter.train(X, y, name="a simulated cohort", models="ridge,krr-rbf")
chapter.curves(cohort, "One simulated cohort.", title="Predicting a slightly curved target")
tell(cohort)

# %% [markdown]
# ## Over a thousand of them
#
# Each setting has cohorts of 500, of which half are curved and half are purely linear. One linear
# model meets one kernel model, with the default settings. All are simulated, except that RBC's are
# drawn from its real parcel volumes, with the real age or with a target that we made linear in
# them. The check on networks is smaller, and gives them a short training and ten splits.
#
# The true gain is the mean difference over all cohorts of a kind. *Coverage* is the share of
# intervals that hold it, and should be near 0.95. *False better* is the share of linear cohorts in
# which the other family won, and *found* is that share among the curved ones.

# %%
table(shares.reset_index())
say(
    f"In the worst setting, {shares.coverage.min():.0%} of the intervals held the truth, where a "
    f"plain t interval managed {shares['coverage of a plain t interval'].min():.0%}."
)

# %% [markdown]
# With few groups or three splits, intervals are less certain. Each chart of gains also holds many
# intervals, of which one in twenty will miss, so the headline uses the largest size alone.
#
# ## Is the explanation right?
#
# After a win, the run tries [three controls](cohorts.ipynb#three-controls), alone
# and together. A control explains a win if it removes half of the gain, and leaves none clearly
# above the margin. We planted each cause below in 30 simulated cohorts of 1,500. For an
# interaction, the right answer is that no control explains it. The table gives shares of the
# cohorts.

# %%
named = causes.summary(stored.stored_table("simulated-causes"))
table(named.reset_index(), digits=2)
say(f"Each cause was named rightly in {at_least(named['named rightly'].min())} of its cohorts.")

# %% [markdown]
# One cause can look like another. Sites that recruited different ages each see one stretch of a
# curve, so a line for each site fits as well as the curve does. The headline then names both, and
# says that the data cannot tell which.
#
# ## On your own data
#
# A control that should find nothing is the same study with the target shuffled:
#
# ```
# braincurves run participants.tsv aseg.tsv --target age --permute --out shuffled
# ```

# %%
chapter.close("verdict")
