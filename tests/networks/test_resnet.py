"""The ResNet ensemble, on simulated crops."""

import json
import pickle
from dataclasses import replace

import cloudpickle
import numpy as np
import pandas as pd
import pytest

from braincurves import InputError, learning_curves
from braincurves.api import open_run
from braincurves.core.contract import Problem, Sweep
from braincurves.core.study import make_study
from braincurves.engine.run import outcomes_in
from braincurves.models import resnet

SMALL = {"profile": "quick", "splits": 1, "single_size": True, "jobs": 1}


def simulated_crops(n, side=12):
    """Two pairs of ellipsoids of one volume. The first pair's elongation is the target."""
    rng = np.random.default_rng(0)
    y = rng.uniform(-1, 1, n)
    stretch = np.stack([y, rng.uniform(-1, 1, n)], axis=1)[:, :, None, None]
    radii = side / 4 * np.exp(0.4 * stretch * [1, -0.5, -0.5])
    centres = (side - 1) / 2 + rng.uniform(-0.5, 0.5, (n, 2, 2, 3))
    places = np.indices((side,) * 3).reshape(3, -1)
    inside = (((places - centres[..., None]) / radii[..., None]) ** 2).sum(axis=-2) < 1
    crops = np.where(inside, 1, -1) * rng.integers(56, 72, inside.shape)
    return crops.reshape(n, 2, 2, side, side, side).astype(np.int8), y


X, Y = simulated_crops(200)


@pytest.fixture
def fits(monkeypatch):
    """Puts a model that reports its image's mean in the network's place, and lists its problems."""
    problems = []

    def sweep(problem, grid):
        problems.append(problem)
        return Sweep(problem.queries.mean(axis=1)[None], np.ones(1, bool), updates=1)

    monkeypatch.setattr(resnet, "_sweep_network", sweep)
    monkeypatch.setattr(resnet, "STAGES", (3, 5))
    return problems


def test_it_learns_a_planted_shape_and_nothing_from_shuffled_targets():
    def scores(**options):
        found = learning_curves(X, Y, models="resnet3d-grey", holdout=40, **SMALL | options)
        return found.scores.iloc[-1]

    planted, shuffled = scores(), scores(permute=True)
    assert min(planted.val_score, planted.test_score) > 0.5
    assert shuffled.test_score < 0.1


def test_the_paper_profile_is_resnet_18():
    from braincurves.networks.resnet import paired_resnet

    settings = {k: v for k, v in resnet._NETWORKS["paper"].items() if k != "folds"}
    model = paired_resnet((2, 32, 32, 32), **settings | {"width": 2})
    kernels = [v.shape for v in model.trainable_variables if len(v.shape) == 5]
    assert [shape[0] for shape in kernels if shape[0] > 1] == [7] + [3] * 16
    assert model.output_shape == (None, 1)


@pytest.mark.parametrize(("size", "stride"), [(7, 2), (3, 1), (3, 2), (1, 2)])
def test_convolution_matches_keras(size, stride):
    from keras import layers

    from braincurves.networks.resnet import Convolution3D

    x = np.random.default_rng(0).random((2, 6, 5, 7 + size // 3, 3), np.float32)
    ours, theirs = Convolution3D(4, size, stride), layers.Conv3D(4, size, stride, "same")
    expected = theirs(x)
    ours.build(x.shape)
    ours.kernel.assign(theirs.kernel)
    np.testing.assert_allclose(ours(x), expected, atol=1e-5)


def test_pooling_matches_keras():
    from keras import layers, ops

    from braincurves.networks.resnet import _max_pool

    x = np.random.default_rng(0).random((2, 6, 5, 8, 3), np.float32)
    expected = layers.MaxPooling3D(3, 2)(layers.ZeroPadding3D(1)(x))
    np.testing.assert_array_equal(_max_pool(ops.convert_to_tensor(x)), expected)


def test_a_held_out_prediction_comes_from_a_fit_without_that_family():
    families = np.random.default_rng(0).integers(12, size=40)
    rows = np.column_stack([families, np.arange(40)]).astype(np.float32)
    problem = Problem(rows, np.zeros(40), np.ones(40), -rows[:3] - 1, np.zeros(3), np.ones(3), 0)

    def sweep(problem, grid):
        seen = np.isin(problem.queries[:, 0], problem.X[:, 0])
        return Sweep(np.where(seen, np.nan, problem.queries[:, 1])[None], np.ones(1, bool))

    crossed = resnet.cross_fit(sweep, replace(problem, units=families), {"folds": [3]})
    assert crossed.held_out.tolist() == [list(range(40))]
    assert crossed.outputs.tolist() == [[-1, -2, -3]]


def test_networks_are_stored_shared_and_unseen(fits, tmp_path):
    np.savez(tmp_path / "crops.npz", X=X, y=Y, size=X.sum(axis=(1, 2, 3, 4, 5)))
    options = SMALL | {"confounds": "size"}

    def run(models):
        return learning_curves(tmp_path / "crops.npz", models=models, out=tmp_path / "a", **options)

    run("resnet3d-grey")
    assert [problem.X.shape for problem in fits] == [(70, 2 * 12**3)] * 4  # 2 pairs, 2 folds
    results = run("deep")
    assert (len(fits), results.n_computed) == (8, 2)
    updates = results.scores.set_index("model").updates.to_dict()
    assert updates == {"baseline": 0, "resnet3d-grey": 4, "resnet3d-rest": 4, "resnet3d": 8}
    assert results.scores[["train_mse", "val_mse", "mse"]].notna().all(axis=None)
    assert json.loads(results.scores.params.iloc[-1]).keys() == {"stages", "depth"}

    fresh = open_run(make_study(data=tmp_path / "crops.npz", models="deep", **options), None)
    fresh.outcomes |= outcomes_in(results)
    assert (fresh.complete().n_computed, len(fits)) == (0, 8)


def test_an_ensemble_predicts_those_with_no_target(fits, tmp_path):
    ids = np.array([f"p{n}" for n in range(len(Y))])
    lists = [tmp_path / "train.txt", tmp_path / "validation.txt"]
    for path, listed in zip(lists, (ids[:150], ids[150:190]), strict=True):
        path.write_text("\n".join(listed))
    y = np.where(np.arange(len(Y)) < 190, Y, np.nan)
    learning_curves(
        X, y, ids=ids, split_ids=lists, models="resnet3d-grey", out=tmp_path / "a", **SMALL
    )
    predicted = pd.read_csv(tmp_path / "a/private/predictions/resnet3d-grey.csv")
    assert predicted.subject.tolist() == ids[190:].tolist()
    assert predicted.predicted_score.between(-1, 1).all()


def test_parts_keep_their_keys_and_batches_in_a_worker(tmp_path):
    np.savez(tmp_path / "crops.npz", X=X, y=Y)
    run = open_run(make_study(data=tmp_path / "crops.npz", models="deep", **SMALL), None)
    sent = [pickle.loads(cloudpickle.dumps(cell)) for cell in run.work()]
    assert [(c.key, c.batch) for c in sent] == [(c.key, c.batch) for c in run.work()]
    assert len(sent) == 1 + 4 + 3  # the baseline, the networks and the ensembles


def test_each_network_sees_one_tissue_of_one_pair(fits):
    crops = X.copy()
    crops[:, 1] = -np.abs(crops[:, 1])  # the second pair has no grey matter
    learning_curves(crops, Y, models="resnet3d", **SMALL)
    assert sorted(bool(problem.X.any()) for problem in fits) == [False] * 2 + [True] * 6


def test_an_ensemble_with_a_failed_part_is_not_scored(monkeypatch):
    monkeypatch.setattr(resnet, "_sweep_network", lambda problem, grid: 1 / 0)
    results = learning_curves(X, Y, models="resnet3d", **SMALL)
    assert [cell.model for cell in results.run.failed] == ["resnet3d"]


def test_crops_and_flat_images_each_get_their_own_networks(tmp_path):
    def chosen(X, models, y=Y):
        np.savez(tmp_path / "data.npz", X=X, y=y)
        run = open_run(make_study(data=tmp_path / "data.npz", models=models, **SMALL), None)
        return [cell.model.name for cell in run.cells[1:]]

    images = X[:, 0, 0, 6]
    assert chosen(images, "deep") == ["mlp", "cnn", "cnn-gap"]
    assert chosen(images.reshape(200, -1), "deep") == ["mlp"]
    with pytest.raises(InputError, match="extract crops"):
        chosen(images, "resnet3d")
    with pytest.raises(InputError, match="these are crops"):
        chosen(X, "cnn")
    with pytest.raises(InputError, match="has classes"):
        chosen(X, "deep", Y > 0)
