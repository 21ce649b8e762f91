# %% [markdown]
# # What twins and rescans do to a result

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
import pandas as pd

from braincurves.book.chapter import Chapter
from braincurves.book.findings import is_tipped_by_leak
from braincurves.book.gains import Gains, amount, family_score, span
from braincurves.book.names import TWIN_SPLITS as WAYS
from braincurves.book.prose import answer, say, table

chapter = Chapter(profile, models, sizes, splits, seed, recompute)
TOGETHER, _, SPLIT = WAYS
studies = {
    (t, way): chapter.study(f"qtim-{t}{end}") for t in ("age", "sex") for way, end in WAYS.items()
}
scores = pd.DataFrame(
    {"target": target, "models": family}
    | {way: family_score(studies[target, way], family) for way in WAYS}
    for target in ("age", "sex")
    for family in ("linear", "kernel")
).dropna()
rise = scores[SPLIT] - scores[TOGETHER]
gains = Gains.of(studies)
if is_tipped_by_leak(gains.where(panel="age")):
    answer(
        "Letting twins and rescans fall into both the training and the test set tips the verdict on age toward a nonlinear model."
    )
elif len(rise) and (rise >= 0.001).all():
    ending = ", but gives no nonlinear model a clear win." if gains.never_win else "."
    answer(
        f"Letting twins and rescans fall on both sides of a split raises every score, by {span(rise)}{ending}"
    )
elif gains.never_win:
    answer(
        "Whether or not relatives were kept together, no nonlinear model clearly won in these twins."
    )
else:
    answer("Splitting families moved the scores in these twins, but not all in one direction.")

# %% [markdown]
# Twins have similar brains, the same age and often the same sex. If one is in the training set and
# the other in the test set, a model can score by recognising the family. Kernel models, which
# predict from the most similar brains that they have seen, should profit most. [In
# simulations](controls.ipynb) that makes a false win. Does it in real people?
#
# The Queensland Twin Imaging study (QTIM) has about 1,100 twins and siblings, and scanned some of
# them twice. We ran it in three ways. The first keeps each family on one side of every split, which
# is the default. The second ignores families. The third also treats each rescan as a stranger's, as
# happens when scans have ids of their own. For the last two we had to turn off the search for scans
# that look alike.

# %%
for target, caption in (("age", "Age, as R²."), ("sex", "Sex, where guessing earns 0.5.")):
    chapter.panels(
        {way: studies[target, way] for way in WAYS}, f"Predicting {target} in QTIM", caption
    )
say("These are the scores at the largest size, and then the gains with their intervals.")
table(scores)
chapter.verdicts(studies, "The gain of nonlinear models in QTIM")
for target in ("age", "sex"):
    words = {TOGETHER: "families kept together", SPLIT: "both twins and rescans split"}
    own = gains.where(panel=target).rows.replace({"label": words})
    say(f"**For {target}.**", Gains(own).in_words("with"))
if is_tipped_by_leak(gains.where(panel="age")):
    ages = gains.where(panel="age", family="kernel").rows.set_index("label").difference
    say(
        f"For age, the kernels' gain goes from {amount(ages[TOGETHER])} to {amount(ages[SPLIT])}. "
        "The change is small beside the intervals, but it is enough to tip the verdict."
    )

# %% [markdown]
# The runs hold out different people, so small differences between them are partly chance. A leak
# also grows with what relatives share: a heritable target that the brain hardly predicts has the
# most to gain from it.
#
# ## On your own data
#
# A run finds a column of families by itself, and keeps scans that look alike together. If it misses
# your column, name it:
#
# ```
# braincurves run participants.tsv aseg.tsv --target age --group family_id --out run
# ```

# %%
chapter.close("twins")
