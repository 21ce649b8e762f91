"""A Keras model's training and evaluation as compiled functions that hold no state.

Weights, data, the learning rate and L2 are all arguments, so that one compilation serves every
point of a grid, every training size and every split.
"""

from typing import Any, NamedTuple

import keras
from keras import ops

from braincurves.networks import backend

Tensor = Any
_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-7  # Keras's Adam


class State(NamedTuple):
    weights: list[Tensor]
    untrained: list[Tensor]
    """Dropout's counters and batch normalisation's statistics."""
    first_moments: list[Tensor]
    second_moments: list[Tensor]
    updates: Tensor


class Rows(NamedTuple):
    X: Tensor
    targets: Tensor
    """One-hot classes, or a column of numbers."""
    weights: Tensor


class Epoch(NamedTuple):
    rows: Rows
    batches: Tensor
    """(updates, batch size) row numbers."""
    learning_rate: Tensor
    l2: Tensor


class Program:
    """Minimises the weighted mean loss plus `l2` × the sum of squares of every kernel.

    The loss is the squared error for one output, and the softmax cross-entropy for more. A batch's
    gradient can be added up from equal `parts`, if no layer of the model mixes rows.
    """

    def __init__(
        self, model: keras.Model, input_shape: tuple[int, ...], fuse: bool, parts: int = 1
    ) -> None:
        self.model, self.input_shape, self.parts = model, input_shape, parts
        self.train = backend.compiled_loop(self._update, fuse)
        self.evaluate = backend.compiled(self._evaluate, fuse)
        self.kernel_squares = backend.compiled(_kernel_squares, fuse)

    def _forward(
        self, weights: list[Tensor], untrained: list[Tensor], rows: Rows, training: bool
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Scores, their mean loss with the model's own penalties, and the new `untrained`."""
        inputs = ops.reshape(rows.X, (rows.X.shape[0], *self.input_shape))
        scores, untrained, penalties = self.model.stateless_call(
            weights, untrained, inputs, training=training, return_losses=True
        )
        scores = ops.cast(scores, "float32")
        if scores.shape[1] == 1:
            losses = ops.square(scores - rows.targets)
        else:
            losses = -rows.targets * ops.log_softmax(scores)
        loss = ops.mean(rows.weights * ops.sum(losses, axis=1))
        loss += ops.mean(rows.weights) * sum(ops.sum(penalty) for penalty in penalties)
        return scores, loss, [ops.convert_to_tensor(value) for value in untrained]

    def _evaluate(self, weights: list[Tensor], untrained: list[Tensor], rows: Rows) -> Any:
        return self._forward(weights, untrained, rows, training=False)[:2]

    def _gradient(self, state: State, rows: Rows, batch: Tensor) -> tuple[list[Tensor], Any]:
        """The slopes of a batch's loss, and the new `untrained`."""
        parts = ops.reshape(batch, (self.parts, -1))

        def add_part(index: Tensor, so_far: tuple[list[Tensor], Any]) -> tuple[list[Tensor], Any]:
            part = Rows(*(ops.take(values, parts[index], axis=0) for values in rows))
            slopes, untrained = backend.gradient(
                lambda weights: self._forward(weights, so_far[1], part, training=True)[1:],
                state.weights,
            )
            return [a + b / self.parts for a, b in zip(so_far[0], slopes, strict=True)], untrained

        start = [ops.zeros_like(weight) for weight in state.weights], state.untrained
        return (
            ops.fori_loop(0, self.parts, add_part, start) if self.parts > 1 else add_part(0, start)
        )

    def _update(self, index: Tensor, state: State, epoch: Epoch) -> State:
        slopes, untrained = self._gradient(state, epoch.rows, epoch.batches[index])
        updates = state.updates + 1
        rate = epoch.learning_rate * ops.sqrt(1 - _BETA_2**updates) / (1 - _BETA_1**updates)
        new = State([], untrained, [], [], updates)
        moments = state.first_moments, state.second_moments
        for variable, weight, slope, first, second in zip(
            self.model.trainable_variables, state.weights, slopes, *moments, strict=True
        ):
            if _is_kernel(weight):
                slope += 2 * epoch.l2 * weight  # cheaper than differentiating the penalty
            first += (1 - _BETA_1) * (slope - first)
            second += (1 - _BETA_2) * (slope * slope - second)
            weight = weight - rate * first / (ops.sqrt(second) + _EPSILON)
            new.weights.append(variable.constraint(weight) if variable.constraint else weight)
            new.first_moments.append(first)
            new.second_moments.append(second)
        return new


def _is_kernel(weight: Tensor) -> bool:
    return len(weight.shape) > 1


def _kernel_squares(weights: list[Tensor]) -> Tensor:
    return sum(ops.sum(weight * weight) for weight in weights if _is_kernel(weight))
