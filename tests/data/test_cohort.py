"""Joining tables, choosing features and reading codes, on invented people."""

import numpy as np
import pandas as pd
import pytest
from made_up_tables import notes_of

from braincurves.core.errors import InputError
from braincurves.core.study import Study
from braincurves.data.mapped import MappedMatrix
from braincurves.data.tables.cohort import read_cohort
from braincurves.data.tables.ids import id_keys
from braincurves.data.tables.table import Table

N = 30
MEASURES = ("Left-Caudate", "lh_cuneus_area", "lh_cuneus_thickness")


@pytest.fixture
def people():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "participant_id": [f"sub-{50700 + at:07}" for at in range(N)],
            "age": rng.uniform(20, 80, N).round(2),
            "sex": ["F", "M"] * (N // 2),
            "site": [1, 2, 3] * (N // 3),
            "MMSE": rng.integers(5, 31, N),
        }
    )


@pytest.fixture
def brains():
    values = np.random.default_rng(1).normal([3500, 1000, 2.5], [300, 100, 0.2], (N, 3)).round(2)
    frame = pd.DataFrame(values, columns=MEASURES)
    frame.insert(0, "Measure:volume", range(50700, 50700 + N))
    return frame


@pytest.fixture
def read(tmp_path):
    def read(*frames, **options):
        paths = [tmp_path / f"table{at}.csv" for at in range(len(frames))]
        for frame, path in zip(frames, paths, strict=True):
            frame.to_csv(path, index=False)
        return read_cohort(paths, Study(**{"target": "age"} | options))

    return read


def measures(brains):
    return brains[list(MEASURES)].to_numpy(np.float32)


def together(people, brains):
    return people.drop(columns="MMSE").join(brains[list(MEASURES)])


def left_out(dataset):
    return dict(dataset.excluded.to_numpy())


@pytest.mark.parametrize(
    "spellings",
    [
        ["50772", "0050772", "sub-0050772", "50772.0", " sub-50772_ses-2 ", "sub50772"],
        ["NDAR_INV0A1B", "NDARINV0A1B", "sub-NDARINV0A1B", "ndar_inv0a1b"],
        ["AnnArbor_a_sub04111", "sub-AnnArborasub04111"],
    ],
)
def test_spellings_of_an_id_share_a_key(spellings):
    assert id_keys(pd.Series(spellings)).nunique() == 1


def test_different_ids_keep_different_keys():
    ids = ["1-11", "11-1", "111", "a1", "b1", "1", "10", "0", "1e1", "9" * 20, "9" * 19 + "8"]
    assert id_keys(pd.Series(ids)).is_unique


def test_tables_are_joined_by_id_whatever_their_order(read, people, brains):
    dataset = read(brains.iloc[::-1, ::-1][:-2], people.sample(frac=1, random_state=0).drop(29))
    np.testing.assert_array_equal(dataset.X, measures(brains)[2:29])
    np.testing.assert_array_equal(dataset.y, people["age"][2:29])
    assert dataset.feature_names == MEASURES
    assert dataset.ids.tolist() == people["participant_id"][2:29].tolist()
    assert dataset.name == "table1"
    assert left_out(dataset).keys() == {"sub-0050700", "sub-0050701", "50729"}
    assert "507" not in " ".join(notes_of(dataset))


def test_rows_are_never_matched_by_position(read, people, brains):
    for frame in (people, brains):
        frame.insert(0, "", range(N))
    with pytest.raises(InputError, match="never matched by position"):
        read(people, brains.drop(columns="Measure:volume"))
    with pytest.raises(InputError, match="no id in common"):
        read(people, brains.assign(**{"Measure:volume": range(N)}))


def test_the_id_that_overlaps_is_used_and_its_placeholder_is_no_repeat(read, people, brains):
    brains["Measure:volume"] = [f"Pitt_{at}" for at in range(N)]
    people["FILE_ID"] = ["no_filename"] * 3 + brains["Measure:volume"][3:].tolist()
    for named in (None, "participant_id"):
        dataset = read(people, brains[3:], id=named)
        np.testing.assert_array_equal(dataset.X, measures(brains)[3:])
        assert list(left_out(dataset)) == people["participant_id"][:3].tolist()


def test_each_table_may_use_another_id(read, people, brains):
    people["FILE_ID"] = [f"Pitt_{N - at}" for at in range(N)]
    by_file = pd.DataFrame({"lh.aparc.area": people["FILE_ID"], "eTIV": brains["Left-Caudate"] * 2})
    dataset = read(people, brains, by_file)
    np.testing.assert_array_equal(dataset.X[:, 0], 2 * dataset.X[:, 1])


def test_scans_of_one_person_share_a_key(read, people, brains):
    people["scan_id"] = brains["Measure:volume"] + 1000
    brains["Measure:volume"] += 1000
    people["participant_id"] = [f"p{at // 2}" for at in range(N)]
    dataset = read(people, brains)
    assert (len(dataset.y), len(set(dataset.keys))) == (N, N // 2)


def test_identical_repeats_count_once_and_disagreeing_ones_are_excluded(read, people, brains):
    repeats = people[:2].assign(age=[people["age"][0], 18.5])
    dataset = read(pd.concat([people, repeats]), brains)
    assert len(dataset.y) == N - 1
    assert "disagree" in left_out(dataset)["sub-0050701"]


def test_identical_scans_under_different_ids_are_kept(read, people, brains):
    brains.iloc[1, 1:] = brains.iloc[0, 1:]
    dataset = read(people, brains)
    assert len(dataset.y) == N
    assert len(set(dataset.row_digests)) == N - 1


@pytest.fixture
def visits(people, brains):
    later = people.assign(age=people["age"] + 2, session_id="ses-02")
    scans = brains.assign(**{"Measure:volume": people["participant_id"] + "_ses-1"})
    rescans = (brains + 1).assign(**{"Measure:volume": people["participant_id"] + "_ses-2"})
    return pd.concat([later, people.assign(session_id="ses-01")]), pd.concat([scans, rescans[1:]])


def test_visits_are_joined_by_id_and_visit(read, people, brains, visits):
    dataset = read(*visits)
    assert (len(dataset.y), len(set(dataset.keys))) == (2 * N - 1, N)
    np.testing.assert_allclose(dataset.y[2::2] - dataset.y[1::2], 2)
    np.testing.assert_allclose(dataset.X[2::2] - dataset.X[1::2], 1, atol=1e-3)
    assert list(left_out(dataset)) == ["sub-0050700"]


def test_one_visit_can_be_chosen(read, people, visits):
    np.testing.assert_allclose(read(*visits, visit="ses-2").y, people["age"][1:] + 2)
    with pytest.raises(InputError, match="Unknown visit"):
        read(*visits, visit="3")


def test_a_scan_of_unknown_visit_is_not_paired_with_every_visit(read, people, brains, visits):
    with pytest.raises(InputError, match="--visit: ses-01, ses-02"):
        read(visits[0], brains)
    np.testing.assert_array_equal(read(visits[0], brains, visit="1").y, people["age"])


def test_a_withdrawal_list_has_no_header(read, people, brains, tmp_path):
    (tmp_path / "w.csv").write_bytes(b"50700\r\n\r\n0050705\r\n99\r\n")
    dataset = read(people, brains, exclude_ids=tmp_path / "w.csv")
    assert left_out(dataset).keys() == {"sub-0050700", "sub-0050705"}
    assert len(dataset.y) == N - 2


def test_a_table_without_ids_keeps_its_row_numbers(read, people, brains):
    table = together(people, brains).drop(columns="participant_id")
    assert read(table).ids is None
    table.loc[1, "age"] = np.nan
    dataset = read(table)
    assert dataset.keys is None
    assert dataset.ids[:2].tolist() == ["0", "2"]


def test_only_measures_are_features(read, people, brains):
    noise = np.random.default_rng(2).normal(size=N)
    table = together(people, brains).assign(
        lifetime=people["age"] * 12,
        number=brains["Measure:volume"],
        remark=["fine", "moved"] * 15,
        lh_unknown_area=0,
        **dict.fromkeys(["", "sitenum", "interview_age", "qc_rater_1", "avg_en"], noise),
        **dict.fromkeys(["family_id", "lhSurfaceHoles", "AGE_AT_SCAN", "func_mean_fd"], noise),
    )
    dataset = read(table)
    assert dataset.feature_names == MEASURES
    assert read(table, features="*").feature_names == MEASURES
    uses = read(table, features="*").column_uses.set_index("column").reason
    assert set(uses[["lifetime", "number"]]) == {"copies of the target or the id"}
    assert read(table, features="lh_c*,avg_en").feature_names == ("avg_en", *MEASURES[1:])
    assert read(table, exclude="lh_*").feature_names == MEASURES[:1]


def test_a_recoded_copy_of_the_classes_is_no_feature(read, people, brains):
    table = together(people, brains).assign(kind=["a", "b", "c"] * 10, coded=[5, 1, 2] * 10)
    assert read(table, target="kind").feature_names == MEASURES


def test_a_score_beside_brain_measures_is_a_feature_only_if_asked_for(read, people, brains):
    table = together(people, brains).assign(MMSE=people["MMSE"], reach=np.arange(N) % 7)
    assert read(table).feature_names == MEASURES
    assert len(read(table, features="*").feature_names) == 5
    assert read(table, features="brain,reach").feature_names == (*MEASURES, "reach")


def test_unknown_measures_need_no_question(read, people, brains):
    table = people.assign(roi1=brains["Left-Caudate"], roi2=brains["lh_cuneus_area"])
    assert read(table).feature_names == ("roi1", "roi2")


def test_the_table_with_the_target_gives_features_only_by_name(read, people, brains):
    assert read(people, brains, features="*").feature_names == MEASURES
    assert read(people, brains, features="l*,mmse").feature_names == (*MEASURES, "MMSE")


def test_a_second_table_may_add_only_a_group(read, people, brains):
    families = people[["participant_id"]].assign(family=np.arange(N) // 2)
    table = together(people, brains).drop(columns=["sex", "site"])
    dataset = read(table, families, group="family")
    assert dataset.feature_names == MEASURES
    assert dataset.groups[:3].tolist() == ["0", "0", "1"]


@pytest.mark.parametrize("option", ["target", "id", "features", "exclude", "group", "confounds"])
def test_a_misspelt_column_is_met_with_the_nearest(read, people, brains, option):
    with pytest.raises(InputError, match="Did you mean 'MMSE'"):
        read(people, brains, **{option: "MMSEE"})


def test_freesurfer_tables(read, people, brains):
    left = brains.rename(columns={"Measure:volume": "lh.aparc.thickness"})
    left = left.drop(columns="Left-Caudate").assign(eTIV=brains["Left-Caudate"] * 400)
    left.loc[0, ["lh_cuneus_thickness", "lh_cuneus_area"]] = 0.0
    aseg = brains.iloc[:, :2].assign(eTIV=left["eTIV"], **{"5th-Ventricle": 0.0})
    dataset = read(people, left, aseg)
    assert dataset.feature_names == ("eTIV", *MEASURES)
    np.testing.assert_array_equal(dataset.X[0, 2:], [0, np.nan])


def test_one_name_with_different_values_is_two_features_if_asked_for(read, people, brains):
    other = brains.assign(**{name: brains[name] * 2 for name in MEASURES})
    with pytest.raises(InputError, match=r"two kinds of measure.*--feature-set"):
        read(people, brains, other)
    dataset = read(people, brains, other, features="*")
    assert dataset.X.shape == (N, 6)
    np.testing.assert_array_equal(dataset.X, read(people, other, brains, features="*").X)


def test_a_known_code_is_missing_everywhere(read, people, brains):
    people.loc[0, "age"] = people.loc[1, "MMSE"] = brains.loc[2, "Left-Caudate"] = -9999
    dataset = read(people, brains, confounds="MMSE")
    assert list(left_out(dataset).values()) == ["with no age", "with no MMSE"]
    assert np.isnan(dataset.X[0, 0])


@pytest.mark.parametrize(
    ("role", "code"),
    [("target", code) for code in (999, 777, 88, 97, -888888, -1, -99)]
    + [("confounds", code) for code in (999, -1)],
)
def test_a_suspect_code_stops_the_run_until_it_is_explained(read, people, brains, role, code):
    people.loc[3, "MMSE"] = code
    options = {role: "MMSE", "task": "regression"}
    with pytest.raises(InputError, match=f"row 5 .* --missing MMSE={code}"):
        read(people, brains, **options)
    assert len(read(people, brains, missing=f"mmse={code}", **options).y) == N - 1
    assert len(read(people, brains, missing="MMSE=none", **options).y) == N


def test_a_value_that_resembles_a_code_is_a_value(read, people, brains):
    people["residual"] = [-1, -3, *np.linspace(-9.5, 9.5, N - 2)]
    people["contrast"] = [-1, -1, 1] * 10
    brains.loc[0, "lh_cuneus_area"] = 999
    dataset = read(people, brains, target="residual", confounds="contrast")
    assert dataset.y[:2].tolist() == [-1, -3]
    assert dataset.X[0, 1] == 999


def test_numbered_sites_are_levels(read, people, brains):
    dataset = read(people, brains, confounds="site,sex,MMSE")
    assert list(dataset.confounds.select_dtypes("number")) == ["MMSE"]
    assert dataset.site[:3].tolist() == ["1", "2", "3"]
    predicted = read(people, brains, target="site")
    assert (predicted.classes, predicted.site) == (("1", "2", "3"), None)


def test_two_targets_are_crossed_with_a_number_in_quintiles(read, people, brains):
    dataset = read(people, brains, target="sex,age")
    quintile = (people["age"].rank().astype(int) - 1) // 6 + 1
    expected = people["sex"] + ", quintile " + quintile.astype(str)
    assert np.array(dataset.classes)[dataset.y].tolist() == expected.tolist()
    assert dataset.target == "sex × age"


def test_classes_that_differ_only_in_case_are_not_guessed_at(read, people, brains):
    with pytest.raises(InputError, match="only in case"):
        read(people.assign(genotype=["AA", "Aa", "aa"] * 10), brains, target="genotype")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_extracted_images_are_joined_by_id(tmp_path, people, save):
    images = np.random.default_rng(0).normal(size=(N, 4, 5)).astype(np.float32)
    ids = people["participant_id"].to_numpy(str)
    save(tmp_path / "x.npz", X=images[::-1][:-1], ids=ids[::-1][:-1], representation="slices")
    dataset = read_cohort([tmp_path / "x.npz", Table("people", people)], Study(target="age"))
    assert isinstance(dataset.X, MappedMatrix) == (save is np.savez)
    assert (dataset.representation, dataset.image_shape) == ("slices", (4, 5))
    assert "Features: 20 values (slices)." in [note.text for note in dataset.notes]
    np.testing.assert_array_equal(dataset.features(np.arange(N - 1)), images[1:].reshape(-1, 20))


def test_a_matrix_has_columns_that_options_can_name(people, brains):
    matrix = measures(brains) + 1
    shapes = Table("shapes", people[["participant_id"]], matrix, ["a_size", "b_size", "b_flat"])
    sources = [Table("people", people), shapes]
    dataset = read_cohort(sources, Study(target="age", features="*_size"))
    assert dataset.feature_names == ("a_size", "b_size")
    np.testing.assert_array_equal(dataset.X, matrix[:, :2])
    both = read_cohort([*sources, Table("aseg", brains)], Study(target="age"))
    np.testing.assert_array_equal(both.X, np.hstack([measures(brains), matrix]))


def test_a_matrix_may_share_its_table_with_the_target(people, brains):
    dataset = read_cohort([Table("all", people, measures(brains))], Study(target="age"))
    np.testing.assert_array_equal(dataset.X, measures(brains))


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"X": np.eye(3)}, "never matched by position"),
        ({"X": np.eye(3), "ids": ["a", "b"]}, "2 ids, but X needs 3"),
        ({"X": np.eye(3), "ids": np.array(["a", "b", "c"], object)}, "not safe to load"),
    ],
)
def test_unusable_arrays_are_refused(tmp_path, people, arrays, cause):
    np.savez(tmp_path / "x.npz", **arrays)
    with pytest.raises(InputError, match=cause):
        read_cohort([Table("people", people), tmp_path / "x.npz"], Study(target="age"))


def test_head_size_among_the_demographics_does_not_make_them_features(read, people, brains):
    regions = pd.DataFrame({"subject": people["participant_id"], "roi": brains["lh_cuneus_area"]})
    people["eTIV"] = brains["Left-Caudate"] * 400
    assert read(people, regions).feature_names == ("roi",)


def test_a_few_whole_numbers_need_a_task_unless_they_are_ages(read, people, brains):
    people["age"] = people["grade"] = 8 + np.arange(N) % 4
    assert read(people, brains).task == "regression"
    with pytest.raises(InputError, match="--task"):
        read(people, brains, target="grade")
    assert read(people, brains, target="grade", task="classification").classes[0] == "8"


@pytest.mark.parametrize("told_by", ["their ages", "a scan id", "the group", "an unknown name"])
def test_rows_of_one_person_in_a_lone_table_share_a_key(read, people, brains, told_by):
    table = together(people, brains).assign(
        participant_id=[f"p{at % 25}" for at in range(N)], sex="F"
    )
    if told_by == "their ages":
        dataset = read(table)
    elif told_by == "a scan id":
        dataset = read(table.assign(scan_id=people["participant_id"]))
    elif told_by == "the group":
        dataset = read(table, group="participant_id")
    else:
        dataset = read(table.rename(columns={"participant_id": "Proband"}))
    assert (len(dataset.y), len(set(dataset.keys))) == (N, 25)


def test_a_column_named_x_is_a_feature_unless_it_counts_rows(read, people, brains):
    table = pd.DataFrame({"age": people["age"], "X": range(1, N + 1), "tall": people["MMSE"] > 20})
    assert read(table).feature_names == ("tall",)
    assert read(table.assign(X=brains["Left-Caudate"])).feature_names == ("tall", "X")


def test_freesurfer_names_with_dots_are_measures(read, people, brains):
    rng = np.random.default_rng(3)
    dotted = ("Brain.Stem", "Left.Caudate", "lh.cuneus.thickness", "X3rd.Ventricle")
    table = pd.DataFrame({"Measure.volume": brains["Measure:volume"], "CSF": rng.random(N)})
    table = table.assign(**{name: rng.random(N) for name in dotted})
    assert set(read(people, table).feature_names) == {"CSF", *dotted}


@pytest.mark.parametrize("form", ["sub-{:02}/ses-{}", "sub{:02}_ses{}", "sub-{:02}-ses-{}"])
def test_sessions_in_loosely_spelt_ids_share_a_key(read, people, brains, form):
    ids = [form.format(at // 2, at % 2 + 1) for at in range(N)]
    table = together(people, brains).assign(participant_id=ids, sex="F")
    dataset = read(table)
    assert (len(dataset.y), len(set(dataset.keys))) == (N, N // 2)
    assert len(read(table, visit="2").y) == N // 2
