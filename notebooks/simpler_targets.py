# %% [markdown]
# # Age, sex and mental health, one at a time

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False
ukb = []  # a UK Biobank export, to use in place of the open cohorts
withdrawn = []  # its withdrawal lists
ukb_connectomes = []  # the folder of its <eid>_25753_2_0.txt files

# %%
from braincurves.book import names
from braincurves.book.chapter import Chapter, uk_biobank
from braincurves.book.controls import wins_in_words
from braincurves.book.gains import Gains, amount, linear_scores, still_rising
from braincurves.book.prose import answer, say

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank")
biobank = uk_biobank(ukb_connectomes and [*ukb, *ukb_connectomes], withdrawn)
if biobank:
    by_target = {
        t: {"connectomes": chapter.study(f"connectomes-{t}", **biobank)} for t in ("age", "sex")
    }
else:
    by_target = {t: chapter.labelled(names.rbc(t)) for t in ("age", "sex", "p-factor")}
adjusted = {(names.TARGETS[t], m): each for t in by_target for m, each in by_target[t].items()}
answer(
    Gains.of(adjusted).in_short(
        "at predicting a single trait" + ("" if biobank else " within sites")
    )
)


def show(target, caption):
    if studies := by_target.get(target):
        title = f"Predicting {names.TARGETS[target]}" + ("" if biobank else ", adjusted for site")
        chapter.panels(studies, title, caption)
        say(linear_scores(studies), Gains.of(studies).in_words(every="measure"))


# %% [markdown]
# [The last chapter](brain_measures.ipynb) sorted people into ten groups by sex and age. That is an
# odd target, because people in neighbouring age groups have similar brains. So {cite:t}`schulz2019`
# also predicted age and sex separately, and again no type of model did better than the others. Is
# that so for every kind of measure, and for a trait that is harder to see in the brain?
#
# We set {term}`kernel models <kernel model>` and a {term}`neural network <deep model>` against
# linear models. The grey baseline is what guessing earns.

# %%
if not biobank:
    say(
        "The data are the Reproducible Brain Charts (RBC), which merge five studies of children and young adults. "
        "Scores are adjusted for site, unless we say otherwise.",
        Gains.of(by_target["age"]).networks_ran_on(),
    )

# %% [markdown]
# ## Age

# %%
show(
    "age",
    "After Figure 4A.2 of Schulz et al. R² is the share of the variance in age that a model explains.",
)
say(still_rising(by_target["age"]))
if Gains.of(by_target["age"]).wins:
    say("[The next chapter](cohorts.ipynb) asks what lies behind such wins.")

# %% [markdown]
# ## Sex

# %%
show("sex", "After Figure 4B.2 of Schulz et al. Guessing earns 0.5.")

# %% [markdown]
# ## Mental health
#
# The p-factor sums up a child's psychiatric symptoms in one number. It is not in the paper. We add
# it because most targets that matter are like it, and only faintly written in the brain.

# %%
show(
    "p-factor",
    "Note how short the vertical axis is. At the smallest sizes, too few children come from each site "
    "to estimate its mean, so the adjustment for site is incomplete there.",
)

# %% [markdown]
# ## What if the site is ignored?
#
# Many studies merge sites without adjusting for them. Here is what they would find in the same
# people, beside what we found.

# %%
if not biobank:
    plain = {
        (names.TARGETS[target], measure): chapter.study(name)
        for target in by_target
        for measure, name in names.rbc(target, adjusted=False).items()
    }
    both = {}
    for (target, measure), results in plain.items():
        both[target, f"{measure}, site ignored"] = results
        both[target, f"{measure}, adjusted"] = adjusted[target, measure]
    chapter.verdicts(both, "The gain over linear models, before and after adjusting for site")
    before, after = Gains.of(plain), Gains.of(adjusted)
    if before.wins and before.largest > 1.5 * after.largest:
        say(
            f"With site ignored, the clear gains are {before.wins.span}. After adjusting for site, the "
            f"largest gain is {amount(after.largest)}. So part of what flexible models find lies between sites, whether in their scanners or in whom they recruited."
        )

# %% [markdown]
# ## Two checks
#
# 1. **Can a nonlinear model win with only two classes?** As a positive control, the paper sorts
#    handwritten digits into odd and even.
# 2. **Are RBC's 28 connectivity measures too few for a nonlinear model to win?** We also try the
#    4,950 connections of ABIDE, a study of autism, with site ignored.

# %%
checks = {"odd or even digits": "mnist-parity"}
if not biobank:
    checks |= {"age in ABIDE": "connectomes-age", "sex in ABIDE": "connectomes-sex"}
checks = chapter.labelled(checks)
say(chapter.verdicts(checks, "The gain on digits, and on whole connectomes").in_words("for"))
if not biobank and (left := wins_in_words(checks["age in ABIDE"])):
    say("We put the win for age through [the controls](controls.ipynb).", left)

# %% [markdown]
# ## On your own data
#
# ```
# braincurves run participants.tsv aseg.tsv --targets age,sex --confounds site \
#     --out run
# ```
#
# With UK Biobank's own files, this page runs the published protocol:
#
# ```
# braincurves book simpler_targets -p ukb ukb.csv -p ukb_connectomes connectomes/
# ```

# %%
chapter.close("simpler_targets")
