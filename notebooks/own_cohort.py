# %% [markdown]
# # Your own cohort
#
# One command goes from the files that you have to a report that you can cite:
#
# ```
# braincurves run participants.tsv aseg.tsv --target age --confounds site \
#     --group family --out run
# ```
#
# This notebook does the same, and its parameters are the command's
# [options](../book/manual/options.md). Without `data`, it runs on an invented cohort.
#
# ```
# braincurves book own_cohort -p data participants.tsv,aseg.tsv -p target age \
#     -p confounds site
# ```

# %% tags=["parameters"]
data = []
target = None
id = None
features = None
exclude = None
missing = None
visit = None
exclude_ids = []
split_ids = []
task = None
group = None
likeness = None
confounds = None
models = None
reduce = None
sizes = None
single_size = False
splits = None
holdout = None
pool = None
seed = 0
clip = None
margin = None
explain = None
permute = False
permutations = None
external = []
profile = None
network_profile = None
jobs = None
scheduler = None
out = None  # a folder in which to keep the fits and the report
recompute = False  # compute every fit again, and keep nothing

# %%
from braincurves import charts
from braincurves.book.chapter import Chapter
from braincurves.book.prose import escaped, say, table, tell
from braincurves.core.study import Study
from braincurves.data.simulate import invented_cohort
from braincurves.report import tables

chapter = Chapter(profile, models, sizes, splits, seed, recompute)
options = {name: value for name, value in globals().items() if name in Study.model_fields and value}
options |= {"clip": clip, "likeness": likeness}
source = options.pop("data", None)
if source is None:
    source = invented_cohort(400, seed)
    example = {"target": "age", "confounds": "site", "group": "family", "name": "invented cohort"}
    options = example | options
    say("**The people on this page are simulated.** Their tables have FreeSurfer's layout.")

# %% [markdown]
# ## Who and what was used
#
# Tables are joined by participant id, never by position. Read this list before the answer: it is
# where a wrong column or a lost site shows.

# %%
results = chapter.train(source, out=None if recompute else out, **options)
say("\n".join(f"- {escaped(note)}" for note in results.run.notes))

# %% [markdown]
# ## The answer

# %%
tell(results, outlook=True)
chapter.curves(results, "The learning curves, and where they are heading.", forecast=True)

# %% [markdown]
# ## How sure is it?

# %%
if not results.verdict().empty:
    charts.figure(
        charts.gains(results), "The gain over the best linear model, at each training size."
    )
    table(tables.verdicts(results), folded="The same as a table")

# %% [markdown]
# ## What next?
#
# | the answer | what to do |
# | --- | --- |
# | better, and explained | a linear model with that curve, or adjusted for site, does about as well |
# | better, and not explained | check it with `--permute`, then use the nonlinear model |
# | equivalent, or worse | use the linear model: it is faster, and its weights can be read |
# | inconclusive | report the interval, not "no difference". The answer says how many participants would settle it |
# | no skill | the measures tell too little at this size to compare models |
#
# To test on scanners that the models have never seen, use `--group site`. To add boosted trees or
# a network, use `--models linear,kernel,boosting,mlp`: the same folder computes only what is new.

# %%
chapter.close("own_cohort")
