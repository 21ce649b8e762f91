# %% [markdown]
# # Age, site and the range of ages
#
# UK Biobank's participants are middle-aged or older, and those in the paper were scanned at one
# site. The open cohorts run from childhood to old age, on dozens of scanners. Either could give a
# nonlinear model an edge that it lacks in UK Biobank: the brain does not change along a straight
# line over a lifetime, and a flexible model can recognise a scanner. This chapter tests both.

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False

# %%
from braincurves.book.chapter import Chapter
from braincurves.book.prose import gain, pooled_gains, say, summary, table, tally, tell

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank")

# %% [markdown]
# ## Age and sex in the pooled cohort

# %%
age = chapter.study("lifespan-age")
chapter.curves(age, "Age from structural measures.", forecast=True)
tell(age, outlook=True)

# %%
sex = chapter.study("lifespan-sex")
chapter.curves(sex, "Sex from structural measures.")
tell(sex)

# %% [markdown]
# ## Is it the site?
#
# With `--confounds site`, each site's mean and scale leave the measures and its mean leaves the age, so a
# score counts only what the brain tells about age *within* a site. That is a harder task, and the scores are not
# comparable with those above. The gap between families is what to look at.

# %%
beyond_site = chapter.study("lifespan-age-beyond-site")
chapter.curves(beyond_site, "Age from structural measures, with site taken out.")
tell(beyond_site)
say(
    f"Taking site out moves the kernels' gain from {gain(age, 'kernel')} to {gain(beyond_site, 'kernel')}."
)

# %% [markdown]
# ## Is it the range of ages?
#
# The single cohorts differ in just that. A curved path through life should favour kernels where
# the range is wide, and not in AOMIC, whose students are all about the same age.

# %%
names = {
    "ABIDE, ages 6 to 64": "abide-age",
    "ABIDE, beyond site": "abide-age-beyond-site",
    "fcon1000, ages 8 to 85": "fcon1000-age",
    "fcon1000, beyond site": "fcon1000-age-beyond-site",
    "OpenNeuro, ages 5 to 73": "openneuro-age",
    "OpenNeuro, beyond site": "openneuro-age-beyond-site",
    "IXI, ages 20 to 86": "ixi-age",
    "AOMIC, ages 18 to 26": "aomic-age",
}
cohorts = {label: chapter.study(name) for label, name in names.items()}
chapter.verdicts(cohorts, "Age in each cohort: the gain of kernels over linear models.")
table(summary(cohorts))
say(tally(cohorts))

# %% [markdown]
# The cohorts also differ in size, and a narrow range of ages leaves little to predict with any
# model. So this comparison can point to the range of ages, but cannot prove that it is the cause.
#
# ## Pooling the cohorts
#
# One cohort seldom settles a small gain. These four were recruited apart, though we could not check
# that nobody is in two. The pooled cohort above counts once, and its parts not again. Each row is a
# random-effects mean of the kernels' gain for age. The controls ran on every cohort, won or not, and
# IXI and QTIM have no column of sites, so their gain stands unchanged in that row.

# %%
apart = chapter.studies(["lifespan-age", "rbc-thickness-age", "qtim-age", "ixi-age"])
table(pooled_gains(apart, "kernel"))

# %% tags=["remove-input"]
chapter.close("cohorts")
