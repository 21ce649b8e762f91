import gc
import os
import random
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial

import numpy as np
import psutil
import pytest

from braincurves.core.contract import Problem, Shape
from braincurves.core.errors import InputError
from braincurves.core.study import PROFILES
from braincurves.models.deep import MODELS, Schedule, from_keras

MLP, CNN, CNN_GAP = MODELS


def simulated(n_classes, n=96, seed=0):
    """8×8 images whose brightness is the target."""
    rng = np.random.default_rng(1)
    level = rng.normal(size=n + 250)
    X = (level[:, None] + 0.3 * rng.normal(size=(n + 250, 64))).astype(np.float32)
    y = np.digitize(level, [0] if n_classes == 2 else [-0.43, 0.43]) if n_classes else level
    known = X[:n], y[:n], np.ones(n), X[n:], y[n : n + 130], np.ones(130)
    return Problem(*known, n_classes, seed, (8, 8)), y[n:]


def sweep(model, problem, **axes):
    short = {"epochs": [2], "least_updates": [20]}
    return model.sweep(problem, {**model.grid(PROFILES["quick"]), **short, **axes})


def linear(input_shape, n_outputs):
    import keras

    dense = keras.layers.Dense(n_outputs, kernel_initializer=keras.initializers.Constant(0.01))
    return keras.Sequential([keras.Input(input_shape), dense])


def small(input_shape, n_outputs, width=8):
    import keras
    from keras import layers

    body = [layers.Conv2D(width, 3), layers.BatchNormalization(momentum=0.5), layers.ReLU()]
    head = [layers.Flatten(), layers.Dropout(0.2), layers.Dense(n_outputs)]
    return keras.Sequential([keras.Input(input_shape), *body, *head])


LINEAR, SMALL = from_keras("own", linear), from_keras("small", small, images=True)


@pytest.mark.parametrize(("model", "n_classes"), [(MLP, 2), (CNN, 3), (CNN_GAP, 0), (SMALL, 2)])
def test_networks_learn(model, n_classes):
    problem, y = simulated(n_classes)
    result = sweep(model, problem, epochs=[6])
    (outputs,) = result.outputs
    if n_classes:
        assert np.mean((outputs > 0 if n_classes == 2 else outputs) == y) > 0.85
    else:
        assert np.mean((outputs - y) ** 2) < 0.2


@pytest.mark.parametrize("model", [MLP, SMALL])
def test_one_seed_gives_one_result_whatever_ran_before(model):
    problem, _ = simulated(2)
    both = sweep(model, problem, l2=[0.1, 1e-4])
    other_seed = sweep(model, replace(problem, seed=1), l2=[1e-4])
    sweep(model, simulated(2, n=50)[0])
    alone = sweep(model, problem, l2=[1e-4])
    np.testing.assert_array_equal(both.outputs[1], alone.outputs[0])
    assert not np.allclose(both.outputs[0], alone.outputs[0], atol=0.01)
    assert not np.allclose(other_seed.outputs, alone.outputs, atol=0.01)
    assert (both.updates, alone.updates) == (80, 40)


@pytest.mark.parametrize("model", [MLP, SMALL])
def test_a_prediction_does_not_depend_on_the_rows_beside_it(model):
    problem, _ = simulated(2)
    rows = np.r_[:130, 249, 140]
    fewer = sweep(model, replace(problem, queries=problem.queries[rows]))
    np.testing.assert_allclose(fewer.outputs, sweep(model, problem).outputs[:, rows], atol=1e-4)


@pytest.mark.parametrize("n_classes", [0, 2])
def test_weighted_updates_are_those_of_keras_with_adam_and_l2(n_classes):
    problem, _ = simulated(n_classes, n=32)
    problem = replace(problem, weights=np.linspace(0.1, 1.9, 32))
    ours = sweep(LINEAR, problem, epochs=[1], l2=[0.5]).outputs[0]

    import keras

    model = linear((64,), n_classes or 1)
    model.layers[0].kernel.regularizer = keras.regularizers.L2(0.5)
    entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile("adam", entropy if n_classes else "mse")
    for _ in range(20):
        model.train_on_batch(problem.X, problem.y, problem.weights)
    scores = np.asarray(model(problem.queries))
    np.testing.assert_allclose(ours, scores @ ([-1, 1] if n_classes else [1]), atol=1e-4)


def test_a_batch_taken_in_parts_gives_the_updates_of_the_whole(monkeypatch):
    problem, _ = simulated(2)
    problem = replace(problem, weights=np.linspace(0.1, 1.9, 96))
    whole = sweep(LINEAR, problem, l2=[0.5])
    from braincurves.networks import sweeps

    monkeypatch.setattr(sweeps, "_programs", {})
    monkeypatch.setattr(sweeps, "Program", partial(sweeps.Program, parts=4))
    np.testing.assert_allclose(sweep(LINEAR, problem, l2=[0.5]).outputs, whole.outputs, atol=1e-5)


def test_a_cnn_learns_from_images_as_large_as_slices():
    problem, y = simulated(0)

    def enlarged(X):
        return np.kron(X.reshape(-1, 8, 8), np.ones((8, 8), np.float32)).reshape(len(X), -1)

    large = replace(
        problem, X=enlarged(problem.X), queries=enlarged(problem.queries), image_shape=(64, 64)
    )
    assert np.mean((sweep(CNN, large).outputs[0] - y) ** 2) < 0.2


def test_training_stops_and_restores_the_best_epoch_by_the_weighted_validation_loss():
    problem, _ = simulated(2)
    wrong = np.arange(130) >= 100
    y = np.where(wrong, 1 - problem.validation_y, problem.validation_y)
    misled = replace(problem, validation_y=y, validation_weights=np.where(wrong, 4.3, 0.01))
    stopped = sweep(LINEAR, misled, epochs=[9], stop_after=[4])
    assert (stopped.updates, *stopped.converged) == (5 * 20, True)
    np.testing.assert_array_equal(stopped.outputs, sweep(LINEAR, misled, epochs=[1]).outputs)

    trusting = replace(misled, validation_weights=np.where(wrong, 0.01, 1.3))
    finished = sweep(LINEAR, trusting, epochs=[6], stop_after=[4])
    assert (finished.updates, *finished.converged) == (6 * 20, False)


def test_the_learning_rate_halves_every_third_stale_epoch_down_to_its_floor(monkeypatch):
    problem, _ = simulated(2)
    worsening = replace(problem, validation_y=1 - problem.validation_y)
    sweep(LINEAR, problem)
    from braincurves.networks import sweeps

    program, rates = next(reversed(sweeps._programs.values())), []
    train = program.train

    def recording(count, state, epoch):
        rates.append(float(epoch.learning_rate))
        return train(count, state, epoch)

    monkeypatch.setattr(program, "train", recording)
    sweep(LINEAR, worsening, epochs=[20], stop_after=[10], least_learning_rate=[2e-4])
    assert rates == pytest.approx([1e-3] * 4 + [5e-4] * 3 + [2.5e-4] * 3 + [2e-4])


def test_a_fit_that_diverges_holds_nan():
    outputs = sweep(LINEAR, simulated(0)[0], learning_rate=[1e30, 1e-3]).outputs
    assert np.isnan(outputs[0]).all()
    assert np.isfinite(outputs[1]).all()


@pytest.mark.parametrize("model", [MLP, LINEAR])
def test_memory_is_flat_over_fifty_fits(model):
    def resident_after(fits):
        for seed in range(fits):
            sweep(model, simulated(2, n=40 + seed, seed=seed)[0], epochs=[1], least_updates=[1])
        gc.collect()
        return psutil.Process().memory_info().rss

    before = resident_after(10)
    assert resident_after(50) - before < 50e6  # the dense network's state alone is 8 MB a fit


def test_profiles():
    paper, standard = (MLP.grid(PROFILES[name]) for name in ("paper", "standard"))
    assert np.log10(paper["l2"]) == pytest.approx(np.arange(-0.5, -4.1, -0.25))
    assert set(standard["l2"]) < set(paper["l2"])
    schedule = Schedule(**{axis: values[0] for axis, values in standard.items()})
    assert [schedule.epoch_updates(n) for n in (100, 8000, 60000)] == [50, 250, 500]
    for model in MODELS:
        grids = [model.grid(PROFILES[name]) for name in ("quick", "standard", "paper")]
        assert all(grid["l2"] == sorted(grid["l2"], reverse=True) for grid in grids)
        seconds = [model.cost(Shape(1000, 1300, 784, 10), grid).seconds for grid in grids]
        assert 0 < seconds[0] < seconds[1] < seconds[2]


def python(code):
    env = {name: value for name, value in os.environ.items() if not name.startswith("TF_CPP")}
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=env)


def test_keras_loads_only_when_a_network_runs_and_then_in_silence():
    run = python(
        "import sys, numpy as np\n"
        "from braincurves.core import contract\n"
        "from braincurves.models import deep\n"
        "from braincurves.core.study import PROFILES\n"
        "deep.from_keras('own', lambda shape, n: None)\n"
        "assert not {'keras', 'tensorflow', 'jax'} & set(sys.modules)\n"
        "X, y, mlp = np.eye(4, dtype='f'), np.ones(4), deep.MODELS[0]\n"
        "grid = {**mlp.grid(PROFILES['quick']), 'epochs': [1]}\n"
        "print(mlp.sweep(contract.Problem(X, y, y, X, y, y, 0), grid).updates)\n"
    )
    assert (run.stdout, run.stderr) == ("40\n", "")


def test_own_axes_reach_the_builder_and_the_users_generators_are_left_alone():
    model = from_keras("wide", small, {"width": np.array([2, 8]), "l2": [1e-5]}, images=True)
    problem, _ = simulated(2)
    expected = sweep(SMALL, problem).outputs[0]
    before = random.getstate(), np.random.get_state()[1].tolist()
    narrow, wide = sweep(model, problem).outputs
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before
    np.testing.assert_array_equal(wide, expected)
    assert not np.allclose(narrow, wide)


BUILDER = """
import numpy as np
WIDTH = 8
class Block:
    def call(self): return 1
def helper(): return [Block() for _ in range(2)]
def outer(depth):
    def build(shape, n, rate=0.5): return np.ones(WIDTH), helper(), depth, n + 3
    return build
build = outer(4)
"""


def version_of(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return from_keras("own", namespace["build"]).version


@pytest.mark.parametrize(
    "edit",
    [("= 8", "= 9"), ("n 1", "n 2"), ("(2)", "(3)"), ("0.5", "0.4"), ("(4)", "(5)"), ("+", "-")],
)
def test_the_version_follows_the_builder_and_what_it_uses(edit):
    assert version_of(BUILDER.replace(*edit)) != version_of(BUILDER)


def test_the_version_ignores_comments_and_position():
    assert version_of("# a note\nunused = 1\n" + BUILDER) == version_of(BUILDER)


def annotated(input_shape, n_outputs) -> not_imported.Model: ...  # noqa: F821


@pytest.mark.parametrize(
    ("build", "grid", "message"),
    [
        (annotated, None, "Put it in quotes"),
        (lambda shape: None, None, r"function of \(input_shape, n_outputs\)"),
        (lambda shape, n, lock=threading.Lock(): None, None, "cannot be sent"),  # noqa: B008
        (linear, {"widht": [1]}, "widht"),
        (linear, {"l2": 0.1}, "a list of values"),
        (linear, {"epochs": [0]}, "whole numbers from 1"),
        (linear, {"l2": [-1]}, "numbers from 0"),
    ],
)
def test_a_bad_builder_or_grid_is_refused_at_once(build, grid, message):
    with pytest.raises(InputError, match=message):
        from_keras("own", build, grid)


def with_softmax(input_shape, n_outputs):
    import keras

    return keras.Sequential([keras.Input(input_shape), keras.layers.Dense(n_outputs, "softmax")])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda shape, n: None, "must return a Keras model"),
        (lambda shape, n: linear(shape, 7), "must give 2 values"),
        (with_softmax, "raw scores"),
    ],
)
def test_a_model_of_the_wrong_form_is_refused(build, message):
    with pytest.raises(InputError, match=message):
        sweep(from_keras("own", build), simulated(2)[0])


def test_a_cnn_on_a_table_is_refused():
    with pytest.raises(InputError, match="needs images"):
        sweep(CNN, replace(simulated(2)[0], image_shape=None))


def never_negative(input_shape, n_outputs):
    import keras

    dense = keras.layers.Dense(n_outputs, kernel_constraint="non_neg")
    return keras.Sequential([keras.Input(input_shape), dense])


def test_a_builders_constraints_hold():
    X = np.linspace(-1, 1, 64, dtype="f")[:, None]
    y, ones = -X[:, 0].astype(float), np.ones(64)
    problem, options = Problem(X, y, ones, X, y, ones, 0), {"learning_rate": [0.1], "epochs": [6]}
    (free,), (held,) = (
        sweep(model, problem, **options).outputs
        for model in (LINEAR, from_keras("held", never_negative))
    )
    assert free[0] > free[-1] + 1 and held[0] <= held[-1]


def with_a_random_constant(input_shape, n_outputs):
    import keras

    scaling = keras.layers.Rescaling(np.random.uniform(0.5, 2))
    return keras.Sequential([keras.Input(input_shape), scaling, keras.layers.Dense(n_outputs)])


def test_a_builders_random_constant_does_not_depend_on_what_ran_before(monkeypatch):
    model, (problem, _) = from_keras("random", with_a_random_constant), simulated(0)
    sweep(model, replace(problem, seed=problem.seed + 1))
    after_another = sweep(model, problem).outputs
    monkeypatch.setattr("braincurves.networks.sweeps._programs", {})
    np.testing.assert_array_equal(sweep(model, problem).outputs, after_another)
