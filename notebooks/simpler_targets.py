# %% [markdown]
# # A number, and two classes
#
# Ten classes of sex and age are an odd target: neighbouring age groups overlap, and digits do not.
# Figure 4 of {cite:t}`schulz2019` takes the target apart. It sets age beside a regression where
# nonlinear models win, and sex beside a two-class problem where they win. The brain data are
# connectomes, and in the paper no family led on either.

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False
ukb = []  # a UK Biobank export, to use in place of the open cohort
withdrawn = []  # its withdrawal lists
ukb_connectomes = []  # the folder of its <eid>_25753_2_0.txt files

# %%
from braincurves.book.chapter import Chapter, uk_biobank
from braincurves.book.prose import say, tally, tell

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank")

# %% [markdown]
# ## A number

# %%
biobank = uk_biobank(ukb_connectomes and [*ukb, *ukb_connectomes], withdrawn)
materials = chapter.study("superconductivity")
age = chapter.study("connectomes-age", **biobank)
chapter.curves(materials, "Figure 4A.1: critical temperature, from a fifth of the UCI table.")
chapter.curves(age, "Figure 4A.2: age from connectomes.")
tell(age)

# %% [markdown]
# ## Two classes
#
# Odd digits have no shape in common, so no straight boundary parts them from even ones. ABIDE is
# 85% male, so its classes are weighted and its score is balanced accuracy: guessing "male" earns 0.5.

# %%
parity = chapter.study("mnist-parity")
sex = chapter.study("connectomes-sex", **biobank)
chapter.curves(parity, "Figure 4B.1: odd or even digit.")
chapter.curves(sex, "Figure 4B.2: sex from connectomes.")
tell(sex)

# %% [markdown]
# ## Side by side

# %%
studies = {
    "Critical temperature": materials,
    "Age from connectomes": age,
    "Odd or even digit": parity,
    "Sex from connectomes": sex,
}
chapter.verdicts(studies, "The gain over linear models at the largest size.")
say(tally(studies))

# %% [markdown]
# With UK Biobank's own files, this page runs the published protocol:
#
# ```
# braincurves book simpler_targets -p ukb ukb.csv -p ukb_connectomes connectomes/
# ```

# %% tags=["remove-input"]
chapter.close("simpler_targets")
