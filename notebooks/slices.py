# %% [markdown]
# # Slices

# %% tags=["parameters"]
profile = None
models = None
sizes = None
splits = None
seed = 0
recompute = False
ukb = []  # a UK Biobank export, to use in place of the open cohorts
withdrawn = []  # its withdrawal lists
ukb_slices = []  # the axial, coronal and sagittal files of `braincurves extract slices`

# %%
from braincurves.book import names
from braincurves.book.chapter import Chapter, uk_biobank
from braincurves.book.gains import Gains, cut_short, linear_scores
from braincurves.book.prose import answer, picture, say

chapter = Chapter(profile, models, sizes, splits, seed, recompute, stands_in_for="UK Biobank")
by_target = {
    "sex and age group" if ukb_slices else target: {
        plane: chapter.study(
            f"{plane}-{target}", **uk_biobank(file and [*ukb, file], withdrawn, target="sex,age")
        )
        for plane, file in zip(names.PLANES, ukb_slices or [None] * 3, strict=False)
    }
    for target in (["sex"] if ukb_slices else ["age", "sex"])
}
studies = {
    (target, plane): each for target in by_target for plane, each in by_target[target].items()
}
answer(Gains.of(studies).in_short("on slices of the brain"))

# %% [markdown]
# Convolutional networks are made for pictures. Do they win on pictures of brains? In Figure 3B of
# {cite:t}`schulz2019` they did not, in any of the three central planes. The authors suggest that
# convolution pays when a feature can appear anywhere, and in aligned scans each region is always in
# the same place.

# %%
picture("mean_slices", "The mean axial, coronal and sagittal slice, as the models receive them.")
if not ukb_slices:
    say(
        "IXI, an open study of healthy adults, stands in for UK Biobank. The scans that we have are too few for ten "
        "classes, so the targets are age and sex."
    )
for target, own in by_target.items():
    chapter.panels(own, f"Predicting {target} from one slice", "After Figure 3B of Schulz et al.")
    gains = Gains.of(own)
    say(
        linear_scores(own, "on", "the {} slice"),
        gains.in_words(form="the {} slice", every="slice"),
        gains.networks_ran_on("the {} slice"),
    )
networks = chapter.verdicts(studies, "The gain over linear models on slices").where(family="deep")
if networks.never_win and networks.rows.n_train.max() < 1000:
    say(
        "These networks had far fewer scans than they usually need, so this says little about a cohort of "
        "thousands. [The discussion](discussion.ipynb#the-case-against) takes up the case for them.",
        cut_short(studies.values(), "this chapter"),
    )

# %% [markdown]
# ## On your own data
#
# ```
# braincurves extract slices 'scans/*/T1_brain_to_MNI.nii.gz' --plane axial \
#     --out axial.npz
# braincurves run participants.tsv axial.npz --target age --models linear,cnn \
#     --out run
# ```
#
# With UK Biobank's own scans, this page runs the published protocol on the ten classes. Name the
# files in this order:
#
# ```
# braincurves book slices -p ukb ukb.csv \
#     -p ukb_slices axial.npz,coronal.npz,sagittal.npz
# ```

# %%
chapter.close("slices")
