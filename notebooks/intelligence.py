# %% [markdown]
# # Intelligence itself
#
# Age is written all over a brain, and intelligence is not. Two open cohorts have both an
# intelligence score and region volumes, which is set A of {cite:t}`guerdan2019`: ABIDE, with
# performance IQ, and AOMIC, with Raven's matrices. Do they predict as poorly as ABCD did?
#
# The scores have different scales, so we compare the share of the mean prediction's error that a
# model removes.

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
from braincurves.book import charts, guerdan
from braincurves.book.chapter import Chapter
from braincurves.book.prose import say, table

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="ABCD")

# %%
names = {"ABIDE": "abide-iq", "ABIDE residual": "abide-iq-residual", "AOMIC": "aomic-raven"}
studies = {label: chapter.study(name) for label, name in names.items()}
errors = guerdan.error_table(studies)
abide, aomic = (studies[label].run.n_participants for label in ("ABIDE", "AOMIC"))
people = f"Stand-ins for ABCD: ABIDE, {abide} people, and AOMIC, {aomic}."
note = f"{people} Means with 95% intervals; {studies['ABIDE'].profiles()}."
chart = charts.error_removed(errors, "Intelligence from volumes", note)
charts.figure(chart, f"Intelligence from region volumes, on test rows. {people}")

# %% [markdown]
# *ABIDE residual* has site, sex, age and head size regressed out, which is nearest to the
# challenge's target. ABIDE's IQ tests differ between sites, and half of its people are autistic.
#
# ## Beside the paper
#
# In per cent of the error removed. The paper's column is from the validation set on which its models
# were also tuned, and ours are from test rows.

# %%
ours = errors[errors.model != "baseline"]
paper = guerdan.TABLE_1.query("set == 'A'").set_index("model").gain.rename("ABCD (paper)")
beside = ours.pivot_table("gain", "model", "set", sort=False).join(paper)
table((100 * beside).reset_index(), digits=1)
sure = ours[ours.low > 0]
say(
    f"The best of our {len(ours)} rows removes {ours.gain.max():.1%}, and the best of the paper's "
    f"set A {paper.max():.1%}. Our interval excludes zero for "
    f"{', '.join(sure.model + ' on ' + sure.set) or 'none of them'}."
)

# %% [markdown]
# ## The paper's whole table
#
# Mean squared errors, as printed. The ledger [notes a few slips](claims.ipynb#in-guerdan-et-al) in
# them, and [the next chapter](winners_curse.ipynb) asks whether the best row's gain is real.

# %%
table(guerdan.TABLE_1.drop(columns="gain"), digits=2)

# %% tags=["remove-input"]
chapter.close("intelligence")
