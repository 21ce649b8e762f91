import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from braincurves import InputError
from braincurves.book import guerdan, recipe, stored
from braincurves.book.chapter import Chapter
from braincurves.book.simulations import (
    SIMULATIONS,
    causes,
    flaws,
    forecasts,
    nulls,
    traps,
    verdicts,
)
from braincurves.book.updating import update_results
from braincurves.data.simulate import partly_nonlinear


def test_every_study_is_stored_whole_and_as_defined(in_the_book):
    names = stored.definitions()
    stale = [name for name in names if not stored.from_results(name, stored.defined_study(name))]
    assert len(names) > 40 and not stale, "run `make results`"


@pytest.mark.parametrize("name", [name for name in SIMULATIONS if name != "simulated-traps"])
def test_a_stored_simulation_is_whole_and_comes_out_again(in_the_book, name):
    table, trials = stored.stored_table(name).set_index("trial"), dict(SIMULATIONS[name]())
    assert set(table.index) == set(trials)
    label, trial = next(iter(trials.items()))
    numbers = {key: value for key, value in trial()[0].items() if isinstance(value, float)}
    assert numbers == pytest.approx(table.loc[label, list(numbers)].to_dict(), abs=0.005)


def test_p_values_are_calibrated(in_the_book):
    assert nulls.summary(stored.stored_table("simulated-nulls")).max(axis=None) <= 0.07


def test_the_verdict_is_calibrated(in_the_book):
    shares = verdicts.summary(stored.stored_table("simulated-verdicts"))
    assert shares.query("cohorts >= 200").coverage.min() >= 0.92
    assert shares["false better"].max() <= 0.05
    assert shares.found["a number"] >= 0.75


def test_no_flaw_gives_false_wins_or_hides_true_ones(in_the_book):
    shares = flaws.summary(stored.stored_table("simulated-flaws"))
    assert shares["false wins"].max() <= 0.05
    assert shares["interaction found"].min() >= 0.8


def test_planted_causes_are_named(in_the_book):
    shares = causes.summary(stored.stored_table("simulated-causes"))
    assert shares["named rightly"].min() >= 0.9
    assert shares["site named alone"].filter(like="curve").max() == 0


def test_forecasts_hold_on_other_people(in_the_book):
    assert forecasts.summary(stored.stored_table("simulated-forecasts")).coverage.min() >= 0.88


def test_no_stored_trap_leaks(in_the_book):
    best = traps.summary(stored.stored_table("simulated-traps"))
    assert len(best) == 5
    assert (best.guarded < best.chance + 0.05).all()


@pytest.fixture
def small_book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = partly_nonlinear(100, 0.5, 0)
    np.savez("toy.npz", X=X, y=y)
    Path("notebooks").mkdir()
    Path("notebooks/studies.yml").write_text(
        "toy: {data: toy.npz, models: [ridge, lasso], splits: 2, jobs: 1}"
    )
    assert list(update_results(["toy"], "ridge", 1)) == ["toy: 28 fits, of which 28 are new"]
    shutil.rmtree("_build")
    assert list(update_results(["toy"], None, 1)) == ["toy: 42 fits, of which 14 are new"]
    return {path: path.read_bytes() for path in Path("results/toy").iterdir()}


def test_two_updates_at_once_keep_each_others_models(small_book):
    studies = Path("notebooks/studies.yml")
    studies.write_text(studies.read_text().replace("lasso]", "lasso, krr-rbf, krr-poly]"))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(list, (update_results(["toy"], m, 1) for m in ("krr-rbf", "krr-poly"))))
    assert {"krr-rbf", "krr-poly", "ridge"} <= set(stored.stored_results("toy").scores.model)


def test_error_correlations_cover_every_set_and_are_kept(small_book):
    options = "{data: toy.npz, models: ridge, splits: 2, sizes: 40, jobs: 1}"
    studies = Path("notebooks/studies.yml")
    studies.write_text("".join(f"guerdan-{name}-residual: {options}\n" for name in guerdan.SETS))
    assert list(update_results(["error-correlations"], None, 1)) == ["error-correlations: 4 models"]
    Path("toy.npz").unlink()
    list(update_results(["error-correlations"], None, 1))
    table = stored.stored_table("error-correlations")
    assert list(table) == ["A: ridge", "B: ridge", "C: ridge", "crops: ridge"]
    assert (table == 1).all(axis=None)  # the four sets are the same file


def chapter(**parameters):
    defaults = dict.fromkeys(("profile", "models", "sizes", "splits"))
    return Chapter(**defaults | {"seed": 0, "recompute": False} | parameters)


def test_a_chapter_needs_no_data_for_stored_cells(small_book):
    Path("toy.npz").unlink()
    results = chapter(models="ridge,logistic", sizes=70).study("toy")
    assert (len(results.scores), results.n_computed) == (4, 0)


@pytest.mark.parametrize(
    ("parameters", "n_computed"),
    [({"splits": 3}, 21), ({"seed": 7}, 42), ({"recompute": True}, 42)],
)
def test_a_chapter_computes_the_rest_and_leaves_results_alone(small_book, parameters, n_computed):
    assert chapter(**parameters).study("toy").n_computed == n_computed
    assert not list(Path("_build").rglob("report.html"))
    assert small_book == {path: path.read_bytes() for path in Path("results/toy").iterdir()}


def test_stored_results_follow_a_changed_file(small_book):
    X, y = partly_nonlinear(90, 0.5, 0)
    np.savez("toy.npz", X=X, y=y)
    assert chapter().study("toy").run.n_participants == 90
    assert list(update_results(["toy"], None, 1)) == ["toy: 42 fits, of which 0 are new"]
    assert stored.stored_results("toy").run.n_participants == 90


def test_a_list_that_is_dropped_from_a_study_is_noticed(small_book):
    with np.load("toy.npz") as toy:
        np.savez("named.npz", **toy, ids=[f"p{n}" for n in range(100)])
    Path("withdrawn.txt").write_text("p1\np2\n")
    studies, options = Path("notebooks/studies.yml"), "data: named.npz, models: ridge, splits: 2"
    studies.write_text(f"toy: {{{options}, exclude_ids: withdrawn.txt}}")
    list(update_results(["toy"], None, 1))
    assert stored.from_results("toy", stored.defined_study("toy")).run.n_participants == 98
    studies.write_text(f"toy: {{{options}}}")
    assert stored.from_results("toy", stored.defined_study("toy")) is None


def test_what_site_alone_scores_is_not_kept_for_another_size(in_the_book):
    def narrowed(sizes):
        return stored.from_results(name, stored.defined_study(name, sizes=sizes, explain="never"))

    name = "fcon1000-age"
    *_, smaller, largest = stored.stored_results(name).run.ladder
    assert narrowed([largest]).run.predictive_site
    assert narrowed([smaller]) is None


def test_the_recipe_is_whole_and_comes_out_again(in_the_book, real_data):
    table, trials = stored.stored_table("mnist-recipe").set_index("trial"), dict(recipe.trials())
    assert set(table.index) == set(trials)
    label = f"{recipe.SCALING} 3 100"
    found = [row["accuracy"] for row in trials[label]()]
    assert found == pytest.approx(table.accuracy[label].tolist(), abs=0.005)


def test_a_misspelt_model_changes_no_result(small_book):
    with pytest.raises(InputError, match="Did you mean 'ridge'"):
        list(update_results(["toy"], "rigde", 1))
