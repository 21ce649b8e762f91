# %% [markdown]
# # Sex and age group from brain measures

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
from braincurves.book.gains import Gains, linear_scores, still_rising
from braincurves.book.prose import answer, say

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank")
others = {"structure": "lifespan-classes", "connectomes": "connectomes-classes"}
if ukb:
    fields, files = "25001-25025,25782-25920", ukb_connectomes and [*ukb, *ukb_connectomes]
    main = {
        "structure": chapter.study(
            others["structure"], **uk_biobank(ukb, withdrawn, features=fields)
        )
    }
    if files:
        main["connectomes"] = chapter.study(others["connectomes"], **uk_biobank(files, withdrawn))
else:
    main = chapter.labelled(names.rbc("classes"))
answer(Gains.of(main).in_short("at telling sex and age group" + ("" if ukb else " within sites")))

# %% [markdown]
# Figure 2B is the central result of {cite:t}`schulz2019`. The models that fanned out on
# [digits](reference_images.ipynb) lay on top of each other on the brains of UK Biobank, and none
# had levelled off at 8,000 people. To match the ten digits, the target had ten classes: five age
# groups in each sex. Does that hold in other people?

# %%
if not ukb:
    say(
        "Our stand-in is the Reproducible Brain Charts (RBC), which pool children and young adults of 6 to 22 "
        "from nine sites. They offer the area, volume and thickness of 400 cortical regions, and the "
        "resting connectivity of seven networks. The paper's participants came from one site, so we "
        "adjust for site: a model earns nothing by recognising the scanner."
    )
chapter.panels(
    main,
    "Predicting sex and age group" + ("" if ukb else ", adjusted for site"),
    "After Figure 2B of Schulz et al. Balanced accuracy is the mean accuracy over the ten classes, so guessing earns 0.1.",
)
say(linear_scores(main), Gains.of(main).in_words(every="measure"))
say(still_rising(main))

# %% [markdown]
# ## Does the site change the answer?
#
# Sites recruit different ages, so knowing the site already says something about the class. A
# flexible model can make more of that than a linear one can. Here are the gains with and without
# the adjustment.

# %%
if not ukb:
    plain = chapter.labelled(names.rbc("classes", adjusted=False))
    both = {("Site ignored", m): plain[m] for m in plain} | {
        ("Adjusted for site", m): main[m] for m in main
    }
    chapter.verdicts(both, "Sex and age group: the gain over linear models")
    say("**With site ignored.**", Gains.of(plain).in_words(every="measure"))
    if Gains.of(plain).wins and Gains.of(main).never_win:
        say(
            "So yes: a study that ignored the site would report a nonlinear win, and within sites "
            "there is no clear one."
        )

# %% [markdown]
# ## Across the whole lifespan

# %%
if not ukb:
    wide = chapter.labelled(others)
    say(
        "Two other samples reach into adulthood: structural measures from four merged cohorts aged 5 to 85, and "
        "the connectomes of ABIDE, a study of autism. Neither is adjusted for site. To adjust classes, "
        "sites must have people of every class, and in the first sample few do."
    )
    chapter.panels(
        wide,
        "Predicting sex and age group, with site ignored",
        "The dotted line is what a model would score if it knew only the site.",
    )
    say(Gains.of(wide).in_words())
    if any(wide[label].run.predictive_site for label in Gains.of(wide).wins.rows.label):
        say("Site alone earns much of the score there, so such a win need not come from the brain.")

# %% [markdown]
# [The next chapter](simpler_targets.ipynb) takes sex and age apart.
#
# ## On your own data
#
# Two targets with a comma between them are crossed into classes:
#
# ```
# braincurves run participants.tsv aseg.tsv --target sex,age --confounds site \
#     --models linear,kernel,mlp --out run
# ```
#
# With UK Biobank's own files, this page runs the published protocol:
#
# ```
# braincurves book brain_measures -p ukb ukb.csv -p ukb_connectomes connectomes/
# ```

# %%
chapter.close("brain_measures")
