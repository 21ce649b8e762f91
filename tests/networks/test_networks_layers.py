"""Our layers against Keras's own."""

import numpy as np
import pytest

from braincurves.core.errors import InputError


@pytest.fixture(scope="module")
def networks():
    import braincurves.networks.architectures
    import braincurves.networks.backend

    return braincurves.networks


@pytest.mark.parametrize(
    ("shape", "filters", "average", "view"),
    [
        ((28, 28), (4, 6), False, lambda x: x[:, 1:27, 1:27]),
        ((28, 19), (4, 6), True, lambda x: x[:, :, :18]),
        ((8, 8), (4, 6), False, lambda x: np.pad(x, ((0, 0), (3, 3), (3, 3), (0, 0)))),
        ((91, 109), (2, 3, 4, 5), False, lambda x: x[:, 6:84, 7:101]),
    ],
)
def test_convolutions_and_their_gradients_are_those_of_keras(
    networks, shape, filters, average, view
):
    import keras
    from keras import layers, ops

    rng = np.random.default_rng(0)
    images = rng.normal(size=(3, *shape, 1)).astype(np.float32)
    images[:, :7] = 0  # a flat background, where all four corners of a window tie
    blocks = []
    for size in filters:
        blocks += [layers.Conv2D(size, 3, activation="relu"), layers.MaxPool2D()]
    end = [layers.GlobalAveragePooling2D()] if average else [blocks[-1], layers.Flatten()]
    theirs = keras.Sequential([keras.Input(view(images).shape[1:]), *blocks[:-1], *end])
    ours = keras.Sequential(
        [keras.Input((*shape, 1)), networks.layers.Convolutions(filters, average)]
    )
    weights = [
        ops.convert_to_tensor(rng.normal(0.1, 0.3, variable.shape).astype(np.float32))
        for variable in theirs.trainable_variables
    ]

    def slopes_and_outputs(model, inputs):
        def loss(weights):
            outputs = model.stateless_call(weights, [], ops.convert_to_tensor(inputs))[0]
            return ops.mean(outputs * outputs), outputs

        slopes, outputs = networks.backend.gradient(loss, weights)
        return [*slopes, outputs]

    assert ours.output_shape == theirs.output_shape
    for found, expected in zip(
        slopes_and_outputs(ours, images), slopes_and_outputs(theirs, view(images)), strict=True
    ):
        assert np.abs(expected).max() > 0
        np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())


def test_dropout_keeps_an_independent_half_and_only_in_training(networks):
    from keras import ops

    layer, ones = networks.layers.HalfDropout(), ops.ones((32, 800))
    first, second = (np.asarray(layer(ones, training=True)) for _ in range(2))
    assert set(np.unique(first)) == {0, 2}
    assert first.mean() == pytest.approx(1, abs=0.02)
    for a, b in [(first, second), (first[1:], first[:-1]), (first[:, 1:], first[:, :-1])]:
        assert (a == b).mean() == pytest.approx(0.5, abs=0.012)
    assert (np.asarray(layer(ones)) == 1).all()


def test_a_dropout_mask_is_plain_integer_arithmetic_and_so_the_same_on_every_back_end(networks):
    from keras import ops

    def scramble(bits):
        bits = (bits ^ bits >> 16) * 0x85EBCA6B % 2**32
        bits = (bits ^ bits >> 13) * 0xC2B2AE35 % 2**32
        return bits ^ bits >> 16

    layer, counter = networks.layers.HalfDropout(), 2**32 - 5
    layer.build((2, 50))
    layer.counter.assign(np.uint32(counter))
    kept = [scramble((i * 0x9E3779B9 + scramble(counter)) % 2**32) < 2**31 for i in range(100)]
    assert (np.ravel(layer(ops.ones((2, 50)), training=True)) > 0).tolist() == kept


@pytest.mark.parametrize(
    ("name", "shape", "kernels"),
    [
        ("mlp", (784,), [(784, 800), (800, 800)]),
        ("cnn", (28, 28, 1), [(1, 16), (16, 32), (5 * 5 * 32, 128)]),
        ("cnn-gap", (28, 28, 1), [(1, 16), (16, 32), (32, 128)]),
        ("cnn", (91, 109, 1), [(1, 16), (16, 32), (32, 64), (64, 128), (3 * 4 * 128, 128)]),
    ],
)
def test_architectures_are_as_published(networks, name, shape, kernels):
    model = networks.architectures.PUBLISHED[name](shape, 10)
    weights, _ = networks.architectures.draw_variables(model, np.random.default_rng(0))
    assert [weight.shape[-2:] for weight in weights[:-2:2]] == kernels
    assert model.output_shape == (None, 10)
    second = weights[2]
    fans = second.size / second.shape[-1] + second.size / second.shape[-2]
    assert second.var() == pytest.approx(2 / fans, rel=0.05)


def test_a_volume_is_refused_by_the_cnn(networks):
    with pytest.raises(InputError, match="two-dimensional"):
        networks.architectures.cnn((8, 8, 8, 1), 2)
