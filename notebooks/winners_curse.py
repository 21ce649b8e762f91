# %% [markdown]
# # The winner's curse
#
# {cite:t}`guerdan2019` tried 18 models on the same 415 children, and reported the best: it lowered the
# mean squared error from 71.83 to 70.16. But the best of 18 always looks better than it is. How often
# would the best of 18 *useless* models do as well?

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
import pandas as pd

from braincurves.book import charts, guerdan, stored
from braincurves.book.chapter import Chapter
from braincurves.book.prose import say, table
from braincurves.book.winners_curse import chance_of_a_winner, people_needed

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="ABCD")

# %% [markdown]
# ## How many chances are 18 models?
#
# Models that err on the same people rise and fall together, and give luck fewer chances. The
# paper's errors are not public, so we take the correlations from our own
# [rows](nineteen_models.ipynb) on the residual of age in IXI.

# %%
correlations = stored.stored_table("error-correlations").to_numpy()
k, gain, n = len(correlations), guerdan.TABLE_1.gain.max(), guerdan.N_VALIDATION
say(
    f"Person by person, the gains of our {k} models over the mean prediction correlate at "
    f"{(correlations.sum() - k) / (k * k - k):.2f} on average."
)

# %% [markdown]
# ## The simulation
#
# "Useless" can mean two things. A model may be **as good as the mean** and no better: what it learns
# is cancelled by what it overfits. Or its predictions may be **pure noise**, which is worse than the
# mean. Either way, its luck grows with how much its predictions vary. The paper does not say, so we
# start from the variance that a well-calibrated model with the winner's gain would have.

# %%
chances = chance_of_a_winner(correlations, [100, 200, n, 1000, 2000, 4402], gain, gain, seed)
title = f"The best of {k} useless models removes {gain:.1%} of the error"
chart = charts.lucky_winners(chances, title, "Simulated, with errors as correlated as ours.")
charts.figure(chart, "Simulated: how often luck alone matches the paper's best row.")
level, noise = chances.query("people == @n").chance
say(
    f"On {n} people, luck matches the paper {level:.0%} of the time if the models are as good as the "
    f"mean, and {noise:.1%} of the time if they are pure noise. So the result suggests that the "
    "models picked up something, but it does not show that any of them predicts better than the mean."
    if level > 0.05 > noise
    else f"On {n} people, luck matches the paper {level:.0%} or {noise:.1%} of the time."
)

# %% [markdown]
# ## How many people would settle it?
#
# Enough that luck produces a winner at most 5% of the time, while a model that truly has the paper's
# gain is found 80% of the time. The rows vary our assumption about the predictions' variance.

# %%
rows = [
    {
        "variance of predictions": f"{spread:.1%} of the target's",
        "luck on 415": f"{chance_of_a_winner(correlations, [n], gain, spread, seed).chance[0]:.0%}",
        "people needed": f"{round(people_needed(correlations, gain, spread, seed), -2):,}",
    }
    for spread in (gain / 2, gain, 2 * gain)
]
table(pd.DataFrame(rows))

# %% [markdown]
# The challenge's hidden test set had 4,402 children. These figures leave out that each of the 18 rows
# was itself the best of a grid, and that nearly useless models may be less alike than ours. Both would
# give luck more chances.

# %% tags=["remove-input"]
chapter.close("winners_curse")
