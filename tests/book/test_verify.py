import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from braincurves import cli
from braincurves.api import open_run
from braincurves.book import stored
from braincurves.book.updating import update_results
from braincurves.book.verify.draw import draw_cells, stored_studies
from braincurves.core.contract import Model, Sweep
from braincurves.core.errors import InputError
from braincurves.data import catalog
from braincurves.data.catalog import cache, derived
from braincurves.data.simulate import partly_nonlinear
from braincurves.models.registry import MODELS

X, Y = partly_nonlinear(100, 0.5, 0)
OPTIONS = "sizes: [30, 60], splits: 2, jobs: 1"
SCORES = Path("results/toy/scores.csv")


@pytest.fixture(autouse=True)
def book(tmp_path, monkeypatch):
    """Two studies of 8 cells. Their run folders stay in _build/runs, as a cache to be ignored."""
    monkeypatch.chdir(tmp_path)
    Path("notebooks").mkdir()
    for name in ("toy", "other"):
        np.savez(f"{name}.npz", X=X, y=Y, ids=[f"sub-{number}" for number in range(100)])
    define(toy="toy.npz, models: ridge", other="other.npz, models: lasso")
    list(update_results(["toy", "other"], None, 1))


def define(**studies):
    lines = (f"{name}: {{data: {rest}, {OPTIONS}}}\n" for name, rest in studies.items())
    Path("notebooks/studies.yml").write_text("".join(lines))


def verify(*words):
    result = CliRunner().invoke(cli.app, ["verify", *map(str, words)], catch_exceptions=False)
    return result.exit_code, result.output


def tamper(**changes):
    """Change the last cell: a number is added, and text replaces."""
    scores = pd.read_csv(SCORES)
    for column, change in changes.items():
        last = scores.index[-1], column
        scores.loc[last] = change if isinstance(change, str) else scores.loc[last] + change
    scores.to_csv(SCORES, index=False)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_true_scores_pass_and_nothing_is_written():
    before = contents()
    status, output = verify()
    assert (status, output.count("\nok ")) == (0, 16)
    assert contents() == before


@pytest.mark.parametrize("column", ["val_score", "test_score"])
@pytest.mark.parametrize(("change", "status"), [(0.004, 0), (-0.006, 1), (np.nan, 1)])
def test_a_score_beyond_the_tolerance_fails(column, change, status):
    tamper(**{column: change})
    code, output = verify("toy")
    assert code == output.count("MISMATCH toy, ridge, n = 60, split 1") == status


def test_a_cached_cell_does_not_vouch_for_a_stored_one():
    tamper(test_score=0.1)
    row = pd.read_csv(SCORES).iloc[-1]
    (file,) = Path("_build").rglob(f"{row.cell}.json")
    cached = json.loads(file.read_text())
    cached["row"]["test_score"] = row.test_score
    file.write_text(json.dumps(cached))
    assert verify("toy")[0] == 1


def test_the_printed_seed_repeats_the_draw():
    _, output = verify("--cells", 3)
    seed = output.partition("--seed ")[2].partition(".")[0]
    assert verify("--cells", 3, "--seed", seed) == (0, output)
    first, second = (verify("--cells", 3, "--seed", n)[1].splitlines()[1:] for n in (0, 1))
    assert first != second


def test_cells_out_of_reach_are_counted_and_checking_none_is_no_pass():
    Path("other.npz").unlink()
    tamper(seconds=60, test_score=0.1)
    status, output = verify()
    assert (status, output.count("\nok ")) == (0, 7)
    assert "8 whose files are missing: other.npz" in output
    assert "1 that took 60 s or more" in output
    assert verify("--seconds", 100)[0] == 1
    with pytest.raises(InputError, match=r"(?s)No fit could be checked.*other\.npz"):
        verify("other")


def test_nothing_is_fetched_or_derived(tmp_path, monkeypatch):
    monkeypatch.delenv("BRAINCURVES_DATA", raising=False)
    monkeypatch.setattr(cache, "user_cache", lambda: tmp_path / "cache")
    monkeypatch.setattr(cache, "download", lambda *_: pytest.fail("a download began"))
    define(toy="toy.npz", other="ixi-volumes-shapes")
    assert "8 whose data are not fetched" in verify()[1]
    monkeypatch.setattr(catalog, "is_cached", lambda name: True)
    assert "8 whose features are not derived" in verify()[1]
    derived.location("ixi-shapes").parent.mkdir(parents=True)
    derived.location("ixi-shapes").touch()
    assert draw_cells(stored_studies([]), 1, seed=0, seconds=60).out_of_reach == []


def test_other_data_are_named_and_still_compared():
    arrays = dict(np.load("toy.npz"))
    np.savez("toy.npz", **arrays | {"X": X * (1 + 1e-6)})
    status, output = verify("toy")
    assert (status, output.count("\nok ")) == (0, 8)
    assert "toy: its data here differ" in output
    np.savez("toy.npz", **arrays | {"X": X[::-1]})
    assert verify("toy")[0] == 1


def test_the_stored_options_are_verified_even_if_the_definition_moved_on():
    define(toy="toy.npz, models: lasso, seed: 3, profile: paper")
    assert verify()[0] == 0


def install(monkeypatch, model, options=""):
    shutil.rmtree("results")
    shutil.rmtree("_build")
    monkeypatch.setitem(MODELS, model.name, model)
    define(toy=f"toy.npz, models: {model.name}{options}")
    list(update_results(["toy"], None, 1))


def tied(lead):
    """Two points that differ by `lead` on validation, and by far on test."""

    def sweep(problem, grid):
        outputs = np.zeros((2, len(problem.queries)))
        outputs[1, : len(problem.validation_y)] = lead * problem.validation_y
        outputs[1, len(problem.validation_y) :] = 1
        return Sweep(outputs)

    model = Model("tied", "linear", ("regression",), sweep, lambda profile: {"point": [0, 1]})
    return replace(model, screened_sweep=sweep)


@pytest.mark.parametrize(
    ("options", "screened_from"), [("", 800), (", reduce: 'pca:2,4'", 800), ("", 0)]
)
def test_a_near_tie_may_tip_but_the_stored_point_must_hold(monkeypatch, options, screened_from):
    monkeypatch.setattr("braincurves.engine.plan.FEWEST_SCREENED", screened_from)
    install(monkeypatch, tied(-1e-6), options)
    monkeypatch.setitem(MODELS, "tied", tied(1e-6))
    status, output = verify()
    assert (status, output.count("ties on validation")) == (0, 4)
    tamper(test_score=0.1)
    assert verify()[1].count("MISMATCH") == 1
    monkeypatch.setitem(MODELS, "tied", tied(0.1))
    assert verify()[1].count("MISMATCH") == 4


def test_a_tie_is_judged_before_the_sites_slopes(monkeypatch):
    def overshooting(lead):
        """Twice the truth scores as zeros do, until a slope mends it."""

        def sweep(problem, grid):
            outputs = np.zeros((2, len(problem.queries)))
            outputs[1, : len(problem.validation_y)] = (2 - lead) * problem.validation_y
            return Sweep(outputs)

        return replace(tied(0), sweep=sweep)

    pd.DataFrame(X).add_prefix("x").assign(y=Y, site=list("ab") * 50).to_csv("toy.csv", index=False)
    monkeypatch.setitem(MODELS, "tied", overshooting(-1e-4))
    define(toy="toy.csv, target: y, confounds: site, models: tied, explain: never")
    list(update_results(["toy"], None, 1))
    monkeypatch.setitem(MODELS, "tied", overshooting(1e-4))
    status, output = verify()
    assert (status, output.count("ties on validation")) == (0, 4)
    monkeypatch.setitem(MODELS, "tied", overshooting(0.1))
    assert verify()[1].count("MISMATCH") == 4


def test_a_network_has_the_wider_tolerance_and_an_ensemble_its_parts(monkeypatch):
    def first_feature(problem, grid):
        return Sweep(problem.queries[None, :, 0], held_out=problem.X[None, :, 0])

    part = Model("part", "deep", ("regression",), first_feature)
    ensemble = replace(MODELS["ridge"], name="joint", family="deep", parts=lambda *_: [part])
    np.savez("toy.npz", X=np.resize(X, (100, 2, 2, 4, 4, 4)) + Y.reshape(-1, *[1] * 5), y=Y)
    install(monkeypatch, ensemble)
    assert open_run(stored.defined_study("toy"), None).cells[-1].parts
    tamper(test_score=0.015)
    assert verify()[0] == 0
    tamper(test_score=0.015)
    assert verify()[0] == 1


def test_a_network_may_differ_as_much_as_its_starts_do_and_no_more(monkeypatch):
    def network(processor):
        def sweep(problem, grid):
            exact = MODELS["lasso"].sweep(problem, grid)
            shrunk = np.random.default_rng([problem.seed, processor]).choice([0.3, 1])
            return replace(exact, outputs=shrunk * exact.outputs)

        return replace(MODELS["lasso"], name="net", family="deep", is_network=True, sweep=sweep)

    install(monkeypatch, network(processor=0))
    monkeypatch.setitem(MODELS, "net", network(processor=1))
    status, output = verify("toy")
    assert status == 0
    assert "starts of this network" in output
    tamper(test_score=0.5)
    status, output = verify("toy")
    assert (status, output.count("MISMATCH")) == (1, 1)


def test_a_fit_that_fails_or_a_cell_that_is_not_planned_is_a_mismatch(monkeypatch):
    tamper(split=5)
    monkeypatch.setitem(MODELS, "ridge", replace(MODELS["ridge"], sweep=lambda *_: 1 / 0))
    status, output = verify("toy")
    assert (status, output.count("ZeroDivisionError"), output.count("no such fit")) == (1, 3, 1)


def test_a_study_with_no_scores_is_refused():
    with pytest.raises(InputError, match="Did you mean 'toy'"):
        verify("toys")
    shutil.rmtree("results")
    for words in ([], ["toy"]):
        with pytest.raises(InputError, match="Run 'braincurves results"):
            verify(*words)


def test_a_comparisons_runs_are_verified_on_the_people_that_its_sets_share():
    table = pd.DataFrame(X[:, :4]).add_prefix("lh_r").add_suffix("_area").assign(age=Y)
    table.to_csv("all.csv", index_label="participant_id")
    table[10:].to_csv("fewer.csv", index_label="participant_id")
    sets = "{a: {data: all.csv}, b: {data: fewer.csv}}"
    Path("notebooks/studies.yml").write_text(
        f"pair: {{feature_sets: {sets}, targets: age, models: ridge, {OPTIONS}}}"
    )
    list(update_results(["pair-age-a"], None, 1))
    status, output = verify("pair-age-a")
    assert status == 0 and "differ" not in output
