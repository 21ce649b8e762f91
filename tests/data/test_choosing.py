"""Which columns are features, under names that no list holds."""

from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd
import pytest
from made_up_tables import (
    AGES,
    THICKNESSES,
    N,
    ids,
    noise,
    notes_of,
    numbered,
    offered,
    read,
    whole,
    write,
)

from braincurves import learning_curves, load
from braincurves.core.errors import InputError

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

SIBLINGS = {
    name: AGES + np.random.default_rng(at).normal(0, 9, N)
    for at, name in enumerate(["frailty", "years_worked"])
}
RUNS = {
    "numbered": numbered("V{}", 30),
    "bare numbers": numbered("{}", 30),
    "a start": [f"Gordon_{net}_{at}" for net in ("Aud", "Sal", "None") for at in range(9)],
    "an end": [
        f"{tract}_ndi"
        for tract in ["af", "atr", "cab", "ccg", "cst", "ilf", "ifo", "slf", "unc", "fmi"]
    ],
    "two sides": [
        f"{side}_{area}" for side in "LR" for area in ["V1", "V2", "MST", "FEF", "PEF", "RSC"]
    ],
    "pairs": [
        "-".join(pair)
        for pair in combinations_with_replacement(["Aud", "Sal", "Mot", "Fpn", "Lang"], 2)
    ],
    "crossed": [
        "_".join(pair) for pair in product(["alpha", "beta", "theta"], ["Fz", "Cz", "Pz", "Oz"])
    ],
}


@pytest.mark.parametrize("form", RUNS)
@pytest.mark.parametrize("apart", [False, True])
def test_one_run_is_the_features_and_lone_columns_beside_it_are_not(form, apart):
    people = {"participant_id": ids(), "age": AGES} | SIBLINGS | whole(numbered("item{}", 12), 5)
    if apart:
        files = write("p.csv", people), write("b.csv", noise(RUNS[form]), participant_id=ids())
    else:
        files = [write("t.csv", people, noise(RUNS[form]))]
    assert set(read(*files).feature_names) == set(RUNS[form])


@pytest.mark.parametrize(
    "measures",
    [
        ["Hippocampus", "WholeBrain", "ICV"],
        ["Left Amygdala (mm3)", "GM_vol", "frontal_left"],
        [f"left_{field}" for field in ("subiculum", "CA1", "GC-ML-DG", "HATA", "fimbria")],
        ["FA_GCC", "FA_ACR", "FA_SLF"],
        ["fiber_FA.R_Fx", "fiber_FA.CC", "fiber_FA.Fmaj"],
        ["lHip", "rHip", "lAmy", "rAmy", "lCau", "rCau", "GRAYVOL"],
        ["ACR-L", "ACR-R", "CST-L", "CST-R", "EC-L", "EC-R", "ACR"],
        ["Tissue WM cm3", "Tissue IC cm3", "Caudate cm3", "Tissue IC %"],
    ],
)
def test_beside_brain_measures_nothing_else_is_a_feature(measures):
    others = SIBLINGS | noise(
        [
            "temporal_discounting",
            "csf_tau",
            "left_grip",
            "right_grip",
            "lung_volume",
            "wm_snr",
            "r5_NfL",
        ],
        1,
    )
    others |= whole(numbered("NEO_{}", 40), 5) | whole(["hippocampal_sclerosis"], 2)
    others["amyloid"] = [">1700", *range(300, 299 + N)]
    table = write("t.csv", noise(measures), others, participant_id=ids(), age=AGES)
    body = write("body.csv", whole(["Height", "Weight", "Income"], 90), participant_id=ids())
    assert set(read(table, body).feature_names) == set(measures)


def test_scores_of_quality_are_no_features_though_they_are_named_for_regions():
    scores = {name: values / 4 for name, values in noise(["thalamus", "brainstem"]).items()}
    first = write("volumes.csv", noise(THICKNESSES), subject=ids(), age=AGES)
    assert read(first, write("qc.csv", scores, subject=ids())).X.shape == (N, 12)


def test_people_whose_measures_are_all_a_run_of_eights_are_left_out():
    measures = {n: np.where(np.arange(N) < 9, 8.8888, v) for n, v in noise(THICKNESSES).items()}
    assert read(write("t.csv", measures, subject=ids(), age=AGES)).X.shape == (N - 9, 12)


def test_measures_count_whichever_table_holds_them():
    first = write("a.csv", noise(THICKNESSES), participant_id=ids(), age=AGES)
    second = write("b.csv", noise(["Left-Caudate"]), participant_id=ids())
    assert set(read(first, second).feature_names) == {*THICKNESSES, "Left-Caudate"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (numbered("edge_{}", 20), numbered("protein{}", 15)),
        (["Hippocampus"], numbered("edge_{}", 300)),
        (["Hippocampus"], RUNS["pairs"]),
        (["Hippocampus"], ["acr", "alic", "cgc", "cst", "ec", "ic", "pcr", "ptr", "slf", "unc"]),
    ],
)
def test_rivals_stop_the_run_with_options_that_keep_the_measures(first, second):
    table = write("t.csv", noise(first), noise(second, 1), participant_id=ids(), age=AGES)
    with pytest.raises(InputError, match="give the target away") as error:
        read(table)
    assert len(str(error.value)) < 500
    both, alone = offered(error, "features")
    assert set(read(table, features=both).feature_names) == {*first, *second}
    assert set(read(table, features=alone).feature_names) == set(first)


def test_a_table_of_unknown_measures_is_not_dropped_beside_known_ones():
    known = write("a.csv", noise(THICKNESSES), participant_id=ids(), age=AGES)
    with pytest.raises(InputError, match=r"9 × ic\*"):
        read(known, write("b.csv", noise(numbered("ic{}", 9)), participant_id=ids()))


def test_a_near_copy_stops_the_run_whatever_its_name_unless_it_is_named():
    near = {"lh_pole_thickness": AGES + np.random.default_rng(0).normal(0, 1, N)}
    table = write("t.csv", noise(THICKNESSES), near, participant_id=ids(), age=AGES)
    for features in (None, "lh_*"):
        with pytest.raises(InputError, match=r"'lh_pole_thickness' alone predicts age") as error:
            read(table, features=features)
    assert read(table, exclude=offered(error, "exclude")).X.shape == (N, 12)
    assert read(table, features="brain,lh_pole_thickness").X.shape == (N, 13)


@pytest.mark.parametrize("target", [AGES, np.where(AGES > 50, "old", "young")])
def test_a_lone_column_that_beats_all_the_others_stops_the_run(target):
    table = write("t.csv", noise(numbered("m{}", 5)), SIBLINGS, participant_id=ids(), y=target)
    with pytest.raises(InputError, match="other features together"):
        read(table, target="y")


def test_every_column_is_listed_with_its_reason_and_python_shows_the_sum():
    measures = noise(numbered("7Networks_LH_Vis_{}", 20))
    age = np.where(np.arange(N) < 3, np.nan, AGES)
    write("t.csv", measures, SIBLINGS, participant_id=ids(), age=age, sex=["F", "M"] * 30)
    results = learning_curves("t.csv", "age", models="ridge", sizes=20, splits=2, out="run", jobs=1)
    listed = pd.read_csv("run/features.csv")
    assert list(listed) == ["table", "column", "used", "reason"]
    assert listed.column.tolist() == list(pd.read_csv("t.csv"))
    assert set(listed.column[listed.used]) == set(measures)
    pd.testing.assert_frame_equal(load("run").features, listed)
    pd.testing.assert_frame_equal(results.features, listed, check_dtype=False)
    for shown in ("20 × 7Networks_LH_Vis_*", "frailty, years_worked", "3 participants with no age"):
        assert shown in repr(results)


def test_site_means_the_column_that_is_called_one():
    places = {"study_site": ["a", "b"] * 30, "scanner": np.arange(N) % 6}
    table = write("t.csv", noise(THICKNESSES), places, participant_id=ids(), age=AGES)
    assert list(read(table, confounds="site").confounds) == ["study_site"]


def test_a_wide_header_is_summed_up():
    table = write("t.csv", noise(numbered("edge_{}", 5000)), participant_id=ids(), age=AGES)
    assert "Features: 5,000 × edge_*." in notes_of(read(table))


def test_features_of_several_kinds_are_totalled():
    columns = noise([*numbered("edge_{}", 40), *numbered("area_{}", 30)])
    table = write("t.csv", columns, participant_id=ids(), age=AGES)
    both = read(table, features="edge_*,area_*")
    assert "Features: 40 × edge_*, 30 × area_* (70 in all)." in notes_of(both)
