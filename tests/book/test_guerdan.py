import shutil
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from made_up_results import made_up
from scipy.stats import norm

from braincurves import InputError
from braincurves.book import guerdan, stored
from braincurves.book.publish.execute import execute_all
from braincurves.book.publish.scripts import Script
from braincurves.book.winners_curse import chance_of_a_winner, error_correlations, people_needed

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("network", "words"),
    [(0.3, "3D networks do worse"), (0.5, "Neither"), (0.7, "beaten by 3D networks")],
)
def test_the_answer_says_how_the_networks_did(network, words):
    plain = made_up({"ridge": ("linear", 0.5)}, sizes=[120])
    crops = made_up({"resnet3d": ("deep", network)}, sizes=[120])
    assert words in guerdan.in_short({"A": plain, "B": plain, "crops": crops})


@pytest.mark.parametrize("target", ["age", "residual"])
def test_all_nineteen_rows_are_stored_with_intervals(monkeypatch, target):
    monkeypatch.chdir(ROOT)
    studies = {
        label: stored.stored_results(f"guerdan-{name}-{target}")
        for name, label in guerdan.SETS.items()
    }
    errors = guerdan.model_scores(studies)
    assert len(errors.merge(guerdan.TABLE_1, on=["set", "model"])) == len(errors)
    assert len(errors) == 19
    assert errors.notna().all(axis=None)
    # The sets hold the same people on the same splits, so their mean predictions agree.
    firsts = [r.scores.query("model == 'baseline' and split == 0").mse for r in studies.values()]
    assert np.ptp(firsts) < 1e-6


def test_luck_follows_the_normal_law_for_one_model_and_grows_with_more():
    def chance(correlations):
        return chance_of_a_winner(correlations, [415], gain=0.023, spread=0.023).chance

    one = norm.sf(np.sqrt(0.023 * 415) / 2)
    assert chance(np.ones((18, 18)))[0] == pytest.approx(one, abs=0.003)
    assert chance(np.eye(18))[0] == pytest.approx(1 - (1 - one) ** 18, abs=0.005)
    assert chance(np.eye(18))[1] < 0.03
    textbook = 4 * (norm.ppf(0.95) + norm.ppf(0.8)) ** 2 / 0.023
    assert people_needed(np.eye(1), 0.023, 0.023) == pytest.approx(textbook, rel=0.02)


def test_errors_are_correlated_person_by_person():
    y, first, second = np.random.default_rng(0).standard_normal((3, 2000))

    def table(predicted):
        parts = {"baseline": 0 * y, "ridge": 0.1 * predicted}
        return pd.concat(
            pd.DataFrame({"model": model, "split": 0, "observed": y, "predicted": values})
            for model, values in parts.items()
        ).reset_index(drop=True)

    found = error_correlations({"A": table(first), "B": table(first), "C": table(second)})
    np.testing.assert_allclose(found["A: ridge"], [1, 1, 0], atol=0.06)


def invent_challenge(folder):
    """Invented files in the layout of the ABCD challenge. The score follows one region's length."""
    rng = np.random.default_rng(0)
    for part, numbers in (
        ("training", range(24)),
        ("validation", range(24, 34)),
        ("test", (40, 41)),
    ):
        ids, lengths = [f"NDAR_INV{n:04}XQ" for n in numbers], rng.integers(4, 16, len(numbers))
        for n, subject, length in zip(numbers, ids, lengths, strict=True):
            labels = np.zeros((24, 24, 24), np.int16)
            labels[4:9, 4 : 4 + length, 6:12], labels[15:20, 4:12, 6 : rng.integers(9, 18)] = 37, 38
            labels[3 : 6 + n % 6, 4 : 7 + n // 6, 14:18], labels[17:20, 4:7, 19:22] = 1, 2
            scan = np.pad(rng.integers(100, 200, (20, 20, 20), np.int16), 2)
            place = folder / part / subject / "baseline/structural"
            place.mkdir(parents=True)
            for name, values in (("t1_gm_parc", labels), ("t1_brain", scan)):
                nib.save(nib.Nifti1Image(values, np.diag([2.0, 2, 2, 1])), place / f"{name}.nii.gz")
        volumes = {"subjectkey": ids, "sri24lhippocampusgm": lengths + rng.random(len(ids))}
        pd.DataFrame(volumes).to_csv(folder / part / "btsv01.txt", sep="\t", index=False)
        if part != "test":
            score = lengths - 10 + rng.normal(0, 0.3, len(ids))
            scores = pd.DataFrame({"subject": ids, "residual_fluid_intelligence_score": score})
            scores.to_csv(folder / f"{part}_fluid_intelligenceV1.csv", index=False)


def test_the_chapter_takes_the_challenges_folder(tmp_path):
    for name in ("notebooks", "results"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("*.ipynb"))
    with pytest.raises(InputError, match="holds no training_fluid_intelligence"):
        guerdan.challenge(str(tmp_path), tmp_path)
    invent_challenge(tmp_path / "abcd")
    script = Script(tmp_path / "notebooks/nineteen_models.py")
    parameters = {"abcd": "abcd", "profile": "quick", "models": "ridge"}
    execute_all({script: script.values(parameters)}, tmp_path)

    files = sorted(tmp_path.glob("_build/runs/*/private/predictions/r*.csv"))
    assert sorted(file.stem for file in files) == ["ridge"] * 4
    for file in files:
        predicted = pd.read_csv(file)
        assert list(predicted) == ["subject", "predicted_score"] and len(predicted) == 2
    page = script.executed.read_text()
    assert "ABCD, 3" in page and "NDAR_INV" not in page


def test_a_model_that_the_paper_lacks_keeps_its_own_name():
    scores = pd.DataFrame({"set": "A", "model": ["gbr", "krr-rbf"], "score": 0.5})
    assert list(guerdan.as_gains(scores).rows.label) == ["gradient boosting", "krr-rbf"]
