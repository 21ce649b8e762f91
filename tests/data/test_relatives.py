"""One person, one side."""

import numpy as np
import pandas as pd
import pytest

from braincurves import InputError, learning_curves
from braincurves.core.study import make_study
from braincurves.data import catalog
from braincurves.data.dataset import Dataset
from braincurves.data.frames import from_memory
from braincurves.data.simulate import correlated_features
from braincurves.engine.run import Run
from braincurves.protocol.likeness import with_lookalikes

N = 240
PAIR = np.arange(N) // 2
IDS = [f"scan{row:03}" for row in range(N)]


def planned(columns, X=None, **options):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((N, 12)) if X is None else X
    measures = pd.DataFrame(X).rename(columns="lh_r{}_volume".format)
    frame = pd.DataFrame({"participant_id": IDS} | columns).join(measures)
    study = make_study(target="age", models="ridge", splits=3, **options)
    return Run(from_memory(frame.assign(age=rng.normal(50, 10, N)), {}, study, "cohort"), study)


def n_parted(run, ids=IDS):
    """The most pairs that one split puts on two sides."""
    pair = pd.Series(PAIR, ids)[run.dataset.ids].to_numpy()
    return max(
        len(set(pair[split.train]) & set(pair[np.r_[split.validation, split.test]]))
        for split in run.splits.values()
    )


@pytest.mark.parametrize("pattern", ["s{0}_tp{1}.long.s{0}_base", "{0}-{1}.long.template{0}"])
def test_one_longitudinal_base_is_one_participant(pattern):
    ids = [pattern.format(row // 2, row % 2) for row in range(N)]
    run = planned({"participant_id": ids})
    assert (run.design.n_rows, run.design.n_participants, n_parted(run, ids)) == (N, N / 2, 0)
    X = run.dataset.X
    assert learning_curves(X, X[:, 0], ids=ids, models="baseline").run.n_participants == N / 2


@pytest.mark.parametrize("name", ["fsid-base", "record_id", "Subject", "base_id"])
def test_a_column_that_names_people_ties_their_scans(name):
    run = planned({name: PAIR + 1000})
    assert (run.design.n_participants, run.design.n_features, n_parted(run)) == (N / 2, 12, 0)


@pytest.mark.parametrize("name", ["family_id", "rel_family_id", "Mother_ID", "family", "FID"])
def test_a_family_column_groups_unless_that_is_turned_off(name):
    run = planned({name: PAIR})
    assert (run.design.n_groups, run.design.n_features, n_parted(run)) == (N / 2, 12, 0)
    assert run.design.tied_by == (f"the same {name}",)
    assert n_parted(planned({name: PAIR}, group="none")) > 10


def test_people_with_no_family_stay_and_stand_alone():
    for unknown in (np.nan, 0):
        design = planned({"family_id": np.where(PAIR < 60, PAIR + 1, unknown)}).design
        assert (design.n_rows, design.n_groups) == (N, 60 + 120)


def test_a_category_called_family_groups_nobody():
    assert planned({"family": ["yes", "no"] * (N // 2)}).design.n_groups is None


def test_half_siblings_are_linked_through_either_parent():
    parents = {"Mother_ID": PAIR, "Father_ID": (np.arange(N) + 1) // 2 + 1000 * (np.arange(N) // 4)}
    assert planned(parents).design.n_groups == N / 4


def rescans(n_scans, n_features, spread, n=600):
    rng = np.random.default_rng(n_scans)
    person = np.arange(n) // n_scans
    X = correlated_features(n, n_features, rng)[person]
    return person, X + spread * rng.standard_normal(X.shape)


@pytest.mark.parametrize("n_features", [30, 300, 3000])
@pytest.mark.parametrize("n_scans", [2, 3, 6, 10])
def test_likeness_finds_each_persons_scans(n_scans, n_features):
    person, X = rescans(n_scans, n_features, 0.25)
    labels = pd.Series(with_lookalikes(Dataset("cohort", np.exp(X), X[:, 0])).lookalikes)
    assert (labels.groupby(person).nunique() == 1).mean() > 0.98
    assert labels.nunique() > 0.9 * len(set(person))


@pytest.mark.parametrize("n_features", [1, 3, 10, 100])
def test_likeness_links_no_strangers(n_features):
    X = np.random.default_rng(0).standard_normal((600, n_features))
    assert with_lookalikes(Dataset("cohort", X, X[:, 0])).lookalikes is None


def test_likeness_can_be_turned_off_and_says_what_it_tied():
    X = rescans(2, 30, 0.2, N)[1]
    run = planned({}, X)
    assert n_parted(run) == 0
    assert any("rescans" in note and "120" in note for note in run.design.notes)
    assert n_parted(planned({}, X, likeness=False)) > 10


def test_likeness_does_not_chain_sites_that_are_held_out():
    X = rescans(2, 30, 0.2, N)[1]
    assert planned({"site": np.arange(N) % 6}, X, group="site").design.n_groups == 6


def test_a_fixed_split_may_not_part_lookalikes(tmp_path):
    X = rescans(2, 30, 0.2, N)[1]
    lists = [tmp_path / "train.txt", tmp_path / "validation.txt"]
    for start, path in enumerate(lists):
        path.write_text("\n".join(IDS[start::2]))
    options = {"ids": IDS, "split_ids": lists, "models": "ridge", "jobs": 1}
    with pytest.raises(InputError, match="--likeness off"):
        learning_curves(X, X[:, 0], **options)
    assert learning_curves(X, X[:, 0], likeness="off", **options).run.is_fixed


def test_real_rescans_are_found_under_shuffled_ids(real_data):
    qtim = catalog.load("qtim", make_study())
    ids = np.random.default_rng(0).permutation(len(qtim.y)).astype(str)
    labels = with_lookalikes(Dataset("qtim", qtim.X, qtim.y, keys=ids)).lookalikes
    people = pd.Series(labels).groupby(qtim.keys).agg(["size", "nunique"]).query("size == 2")
    assert len(people) > 120
    assert (people["nunique"] == 1).mean() >= 0.85
