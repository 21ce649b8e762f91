"""Cheap likenesses of a large kernel, whose rows and columns are scaled by the weights' `roots`.

They only guide a search. Alone, they would miss an interaction of two measures among many.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh

from braincurves.solvers.kernel_blocks import KernelBlocks
from braincurves.solvers.quadratic import Quadratic, parts

CENTRES = 1024

Between = Callable[[np.ndarray, np.ndarray], np.ndarray]


class LowRank:
    """Nyström's approximation of `between` plus a constant, from the first `n_centres` rows.

    It has orthonormal `axes` (n, r), their eigenvalues of either sign, and `rest`, the mean of
    what they leave on the diagonal.
    """

    def __init__(
        self, between: Between, constant: float, X: np.ndarray, roots: np.ndarray, n_centres: int
    ) -> None:
        centres = X[:n_centres]
        among = between(centres, centres)
        values, vectors = eigh(among.astype(float) + constant, driver="evd")
        kept = abs(values) > 1e-6 * abs(among).max()
        whitening = vectors[:, kept] / np.sqrt(abs(values[kept]))
        offset, whitening = (constant * whitening.sum(axis=0)).astype("f4"), whitening.astype("f4")
        features, products = np.empty((len(X), kept.sum()), "f4"), np.zeros((kept.sum(),) * 2)
        for rows in parts(X):
            features[rows] = (between(X[rows], centres) @ whitening + offset) * roots[rows]
            products += features[rows].T @ features[rows]
        sizes, rotation = eigh(products, driver="evd")
        sure = sizes > 1e-6 * sizes.max(initial=0)
        sizes, rotation, signs = np.sqrt(sizes[sure]), rotation[:, sure], np.sign(values[kept])
        self.values, turn = eigh((rotation * sizes).T * signs @ (rotation * sizes), driver="evd")
        to_axes = (rotation / sizes @ turn).astype(np.float32)
        self.axes = features[:, : len(self.values)]
        for rows in parts(X):
            self.axes[rows] = features[rows] @ to_axes
        diagonal = between(X[-n_centres:], X[-n_centres:]).diagonal().mean() + constant
        self.rest = max(diagonal - self.values.sum() / len(X), 0)

    def scale_axes(self, vectors: np.ndarray, factors: np.ndarray) -> np.ndarray:
        along = self.axes.T @ vectors.astype(np.float32)
        return self.axes @ (along * factors).astype(np.float32)

    def solve(self, vectors: np.ndarray, alphas: np.ndarray) -> np.ndarray:
        """Each vector's solution for its alpha, up to a factor."""
        shifts = alphas + self.rest
        return vectors + self.scale_axes(vectors, shifts / (self.values[:, None] + shifts) - 1)


def near_copy(blocks: KernelBlocks, roots: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Multiplies by the kernel's series to degree 2, plus a low-rank copy of the higher degrees.

    At a small gamma degree 2 has p² / 2 axes that all matter, which no low rank can hold.
    """
    X, quadratic = blocks.X, Quadratic.of(blocks.kernel)

    def higher_degrees(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        series = quadratic.between(rows, columns) - blocks.constant
        return (blocks.between(rows, columns) - series).astype(np.float32)

    higher = LowRank(higher_degrees, 0, X, roots, CENTRES // 2)
    return lambda vectors: (
        roots * quadratic.apply(X, X, roots * vectors)
        + higher.scale_axes(vectors, higher.values[:, None])
        + higher.rest * roots**2 * vectors
    )
