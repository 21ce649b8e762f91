"""One fit of each network on MNIST, against a default `model.fit` with as many updates."""

from functools import partial

import numpy as np

from benchmarks.race import Outcome, Race, best_validation_score, make_problem, timed
from braincurves.core.study import PROFILES
from braincurves.models.deep import MODELS

N_TRAIN = 8000
UPDATE_FLOPS = {"mlp": 243e6, "cnn": 150e6}
L2 = {"mlp": 1e-4, "cnn": 1e-5}


def plain_keras(name):
    import keras
    from keras import layers

    penalty = {"kernel_regularizer": keras.regularizers.L2(L2[name])}
    if name == "mlp":
        body = [layers.Dense(800, "relu", **penalty)]
    else:
        body = [layers.Reshape((28, 28, 1))]
        for filters in (16, 32):
            body += [layers.Conv2D(filters, 3, activation="relu", **penalty), layers.MaxPool2D()]
        body += [layers.Flatten()]
    hidden = layers.Dense(800 if name == "mlp" else 128, "relu", **penalty)
    head = [
        layers.Dropout(0.5),
        hidden,
        layers.Dropout(0.5),
        layers.Dense(10, "softmax", **penalty),
    ]
    model = keras.Sequential([keras.Input((784,)), *body, *head])
    model.compile("adam", "sparse_categorical_crossentropy")
    return model


def matrix_product_rate():
    """Floating-point operations a second in a large float32 product."""
    square = np.ones((2048, 2048), np.float32)
    return 2 * len(square) ** 3 / min(timed(lambda: square @ square)[1] for _ in range(3))


def race_network(name, seed):
    from braincurves.networks import sweeps

    # isort: split
    import keras

    model = next(model for model in MODELS if model.name == name)
    problem = make_problem("mnist", N_TRAIN, seed, model.needs_images)
    grid = {**model.grid(PROFILES["standard"]), "l2": [L2[name]]}
    sweeps._programs.clear()  # our time includes compiling
    sweep, seconds = timed(lambda: model.sweep(problem, grid))

    keras.utils.set_random_seed(seed)
    plain, epochs = plain_keras(name), sweep.updates * 32 // N_TRAIN
    _, baseline_seconds = timed(lambda: plain.fit(problem.X, problem.y, epochs=epochs, verbose=0))
    predicted = plain.predict(problem.queries, verbose=0).argmax(axis=1)
    each = seconds / sweep.updates
    return Outcome(
        baseline_seconds,
        seconds,
        best_validation_score(problem, predicted[None]),
        best_validation_score(problem, sweep.outputs),
        f"{sweep.updates:,} updates of {1e3 * each:.2f} ms with validation and compiling, "
        f"{each * matrix_product_rate() / UPDATE_FLOPS[name]:.2f}× the arithmetic bound; "
        "the baseline does not validate",
    )


RACES = [Race(name, f"mnist, n = {N_TRAIN:,}", 2, partial(race_network, name)) for name in L2]
