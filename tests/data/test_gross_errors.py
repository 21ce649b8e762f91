import numpy as np
import pandas as pd
import pytest

from braincurves import InputError, learning_curves
from braincurves.data.gross_errors import gross_errors, in_two_units
from braincurves.protocol.imputation import impute

TINY = {"models": "ridge", "single_size": True, "splits": 2, "jobs": 1}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def volumes(rng):
    return rng.normal(4000, 400, (600, 20))


def table(volumes):
    frame = pd.DataFrame(volumes).rename(columns="lh_r{}_volume".format)
    return frame.assign(age=50 + (volumes[:, -1] - 4000) / 40)


@pytest.mark.parametrize("variation", [0.05, 0.1, 0.2])
@pytest.mark.parametrize(
    "spoil",
    [lambda v: 0, lambda v: -999, lambda v: 99999, lambda v: 1000 * v, lambda v: 100 * v],
    ids=["zero", "a low code", "a high code", "times 1000", "times 100"],
)
def test_errors_are_found_in_training_and_held_out_rows(rng, variation, spoil):
    clean = 4000 * (1 + variation * rng.standard_normal((600, 20)).clip(-3, 3))
    wrong = rng.random(clean.shape) < 0.02
    np.testing.assert_array_equal(gross_errors(np.where(wrong, spoil(clean), clean), 400), wrong)


@pytest.mark.parametrize("factor", [0.001, 0.1, 10, 1000])
def test_one_slip_is_found_though_training_had_none(volumes, factor):
    volumes[500, 3] *= factor
    assert np.argwhere(gross_errors(volumes, 400)).tolist() == [[500, 3]]


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, shape: rng.lognormal(size=shape),
        lambda rng, shape: rng.exponential(size=shape),
        lambda rng, shape: rng.lognormal(size=shape) * (rng.random(shape) < 0.6),
        lambda rng, shape: 1.0 * (rng.random(shape) < 0.01),
        lambda rng, shape: rng.normal(22, 3, shape) + 45 * (rng.random(shape) < 0.06),
    ],
    ids=["log-normal", "exponential", "many zeros", "no robust spread", "a second age group"],
)
def test_tails_and_small_groups_are_data(rng, draw):
    values = draw(rng, (600, 20))
    assert gross_errors(values, 600).mean() < 1e-4
    assert in_two_units(values) is None


def test_a_few_patients_are_data_and_a_failed_scan_is_not(rng):
    values = rng.standard_normal((600, 30))
    values[:3, :12] += 9
    values[3:6] += 9 * rng.choice([-1, 1], 30)
    values[10] = rng.normal(0, 6, 30)
    errors = gross_errors(values, 400)
    assert errors[10].all() and errors.sum() == 30


def test_an_impossible_value_tells_a_partly_failed_scan_from_a_lone_patient(rng):
    values = rng.standard_normal((600, 60)).clip(-1.4, 1.4)
    values[[0, 1], :24] = rng.choice([-5, 5], (2, 24))
    values[0, -1] = 900
    assert gross_errors(values, 400).sum(axis=1)[:2].tolist() == [60, 0]


def test_errors_are_counted_by_column_unless_they_are_declared_real(volumes, tmp_path):
    volumes[:3, 0], volumes[7, 1] = 0, -999
    results = learning_curves(table(volumes), "age", out=tmp_path, **TINY)
    assert results.run.gross_errors == {"lh_r0_volume": 3, "lh_r1_volume": 1}
    assert "<td>lh_r0_volume</td><td>3</td>" in (tmp_path / "report.html").read_text("utf-8")
    declared = learning_curves(table(volumes), "age", missing="lh_r0_volume=none", **TINY)
    assert declared.run.gross_errors == {"lh_r1_volume": 1}
    assert set(declared.scores.cell).isdisjoint(results.scores.query("model == 'ridge'").cell)


def test_images_are_left_alone(volumes):
    volumes[0, 0] = 0
    assert not learning_curves(volumes.reshape(-1, 4, 5), volumes[:, 9], **TINY).run.screened


@pytest.mark.parametrize(("column", "value"), [("age", 512.0), ("icv", 12160.0)])
def test_an_error_in_the_target_or_a_confound_stops_with_its_row(
    volumes, rng, column, value, tmp_path
):
    frame = table(volumes).assign(icv=rng.normal(1.4e6, 2.5e5, 600).round())
    frame.loc[40, column] = value
    frame.to_csv(path := tmp_path / "cohort.csv", index=False)
    with pytest.raises(InputError, match=f"row 42 of column '{column}'.*{column}=none"):
        learning_curves(path, "age", confounds="icv", **TINY)
    for code, n_rows in (("none", 600), (f"{value:g}", 599)):
        results = learning_curves(path, "age", confounds="icv", missing=f"{column}={code}", **TINY)
        assert results.run.n_rows == n_rows


def test_an_error_in_an_array_of_targets_stops_too(volumes, rng):
    y = np.r_[rng.normal(50, 10, 599), -999]
    with pytest.raises(InputError, match="of column 'y' holds -999"):
        learning_curves(volumes, y, **TINY)
    assert learning_curves(volumes, y, missing="y=none", **TINY).run.n_rows == 600


@pytest.mark.parametrize("share", [0.15, 0.5, 0.8])
def test_a_column_in_two_units_stops_the_run(volumes, share):
    volumes[: int(share * 600), 2] /= 1000
    with pytest.raises(InputError, match="'lh_r2_volume' seems to be in two units"):
        learning_curves(table(volumes), "age", **TINY)
    assert learning_curves(table(volumes), "age", missing="lh_r2_volume=none", **TINY)


def test_a_missing_block_is_predicted_from_the_other_measures(rng):
    truth = rng.standard_normal((500, 2)) @ rng.standard_normal((2, 30))
    values = (truth + 0.3 * rng.standard_normal(truth.shape)).astype(np.float32)
    known = values.copy()
    values[::3, :15] = np.nan
    impute(values, 350)
    assert ((values - truth)[::3, :15] ** 2).mean() < 0.05 * truth.var()
    np.testing.assert_array_equal(values[:, 15:], known[:, 15:])


def test_a_feature_that_training_lacks_is_filled_too(rng):
    values = rng.standard_normal((40, 2)).astype(np.float32)
    values[:35, 0] = values[39] = np.nan
    impute(values, 30)
    assert np.isfinite(values).all()
