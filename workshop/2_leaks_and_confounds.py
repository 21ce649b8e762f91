# %% [markdown]
# # Lesson 2: Leaks and confounds
#
# You score on a test set, so your result is safe. **Or can a model score well when there is
# nothing to learn?** In 45 minutes you will make three false discoveries, and undo each of them.
#
# All three cohorts are simulated, and in none does the brain itself bear on the target. The honest
# R² is 0 every time.

# %%
import numpy as np
import pandas as pd
from IPython.display import display
from sklearn.feature_selection import SelectKBest, f_regression

from braincurves import learning_curves
from braincurves.charts import figure
from braincurves.data import simulate
from braincurves.workshop.checks import check

# %% [markdown]
# ## Predicting noise from noise
#
# Here are 200 people, with 2,000 voxels and a memory score each. You can see that every number is
# drawn at random.

# %%
rng = np.random.default_rng(0)
voxels = rng.standard_normal((200, 2000))
memory = pd.Series(rng.standard_normal(200), name="memory")

# %% [markdown]
# That is a lot of voxels for 200 people, so keep the 50 that correlate best with memory. Then do
# everything by the book: training, validation and test sets, and repeated splits.
#
# **Predict** the test R².

# %%
best_voxels = SelectKBest(f_regression, k=50).fit_transform(voxels, memory)
selected = learning_curves(best_voxels, memory, models="ridge", name="simulated noise")
figure(selected.plot(title="Memory, predicted from noise"), "A false result, on simulated data.")

# %% [markdown] tags=["meaning"]
# A rising curve, far above the baseline, out of nothing. Among 2,000 voxels, some correlate with
# memory by chance. They were chosen with all 200 people, so they correlate in the test rows too.
# That is a **leak**: the test rows helped to make the model.

# %% [markdown]
# ### Exercise 2.1: select inside the split
#
# The option `reduce="f-test:50"` makes the same selection, but anew in each training set. Use it
# to predict `memory` with ridge.

# %% tags=["solution"]
# What learning_curves returns when it selects the 50 voxels itself.
honest = learning_curves(voxels, memory, models="ridge", reduce="f-test:50", name="simulated noise")

check("2.1", honest, selected)

# %% [markdown] tags=["hint"]
# Which of `voxels` and `best_voxels` has never seen the test rows' memory scores?

# %% [markdown] tags=["meaning"]
# Any step that learns from data is a part of the model: selecting, scaling, imputing, harmonising.
# It must learn from the training rows alone. No tool can see what you did to a table before you
# handed it over.

# %% [markdown]
# ## A win for the kernel
#
# The next cohort has 150 families of four. Siblings have similar brains and similar scores, but
# nothing links a brain to a score. Nothing is selected this time. braincurves would notice such
# lookalikes and keep them together, so we turn that off, to see what a plain random split does.
#
# **Predict** which model gains more from having met a participant's siblings.

# %%
siblings = simulate.lookalikes(600, np.random.default_rng(0), per_set=4, spread=0.4)
brains, family = siblings["X"], siblings["sets"]
score = pd.Series(siblings["y"], name="score")

setup = {"models": ["ridge", "krr-rbf"], "name": "simulated cohort", "likeness": "off"}
mixed = learning_curves(brains, score, **setup)
display(mixed)

# %% [markdown] tags=["meaning"]
# It looks like the discovery of nonlinear structure, with a gap that grows with the sample. But a
# kernel predicts from the most similar brains in the training set, and those are the siblings. The
# larger the training set, the likelier that it holds one. **A leak can favour the flexible model.**

# %% [markdown]
# ### Exercise 2.2: keep families together
#
# Run the same study so that each family lies wholly in the training, the validation or the test
# set. One of the options `group` and `confounds` does that. Each takes a value for every row.

# %% tags=["solution"]
# The call that made `mixed`, with one more option.
together = learning_curves(brains, score, group=family, **setup)

check("2.2", together, mixed, family)

# %% [markdown] tags=["hint"]
# Try both, if you are unsure. Add `group=family` or `confounds=family` before `**setup`.

# %% [markdown]
# ## Reading the scanner
#
# The third cohort is 600 unrelated people at three sites. The sites recruited milder or more severe
# cases, and each scanner has its own offset and its own amount of noise.

# %%
scanners = simulate.three_scanners(600, np.random.default_rng(0))
measures, site = scanners["X"], scanners["site"]
severity = pd.Series(scanners["y"], name="severity")

overview = pd.DataFrame({"severity": severity, "first measure": measures[:, 0]})
overview.groupby(site).agg(["mean", "std"]).round(2)

# %% [markdown]
# Site drives both the measures and the target, so it is a **confound**. A random split does not
# help: a model that recognises the scanner really does predict new people. A common remedy is to
# subtract each site's mean from the measures.
#
# **Predict:** are both models at chance after that?

# %%
site_means = pd.DataFrame(measures).groupby(site).transform("mean").to_numpy()
half_cleaned = learning_curves(measures - site_means, severity, **setup)
display(half_cleaned)

# %% [markdown] tags=["meaning"]
# Ridge is at chance, so the remedy seems to have worked, and the kernel seems to have found
# something that only a nonlinear model can. Look at the table's `std` again: the scanners differ in
# spread too. A weighted sum cannot read a spread, and a kernel can.

# %% [markdown]
# ### Exercise 2.3: ask what the brain adds beyond site
#
# The option `confounds` takes a confound out of the measures *and* the target, as estimated on the
# training rows. Then recognising the scanner earns nothing. Use it on the original `measures`.

# %% tags=["solution"]
# What learning_curves returns for measures and severity, with site controlled.
controlled = learning_curves(measures, severity, confounds={"site": site}, **setup)

check("2.3", controlled, half_cleaned)

# %% [markdown] tags=["hint"]
# `confounds=site` is enough. `confounds={"site": site}` also names it in the answer.

# %% [markdown] tags=["meaning"]
# Both models are back at chance. The option also evens out the scanners' spreads, so a real effect
# that each scanner scales differently is no gain for a kernel either.

# %% [markdown]
# ### Exercise 2.4: review three studies
#
# Each study needs one of `"reduce"`, `"group"` and `"confounds"`. Which?
#
# - **a.** 300 people were scanned twice, a year apart. The 600 scans were split at random.
# - **b.** Most patients were scanned at the clinic, and most controls at the university.
# - **c.** A t-test of all patients against all controls gave 12 regions. A classifier on those
#   regions was then cross-validated.

# %% tags=["solution"]
# A dictionary, as in {"a": "...", "b": "...", "c": "..."}.
guards = {"a": "group", "b": "confounds", "c": "reduce"}

check("2.4", guards)

# %% [markdown]
# ## Summary
#
# - A test set is honest only if nothing was learnt from it, and nobody in it has a relative or a
#   second scan in the training set.
# - Flexible models are better at recognising families and scanners. Before you believe that one
#   wins, name the groups and the confounds.
#
# **Finished early?** `permute=True` shuffles the target, as a control. Add it to the call that made
# `selected`. The score falls to chance, so the control passes. Why did it miss the leak?
