"""Standardising by the training rows, which come first."""

import numpy as np

_ROWS_PER_BLOCK = 256


def standardise(
    values: np.ndarray, n_train: int, clip: float, together: bool, least: float = 0
) -> np.ndarray:
    """Standardise in place, each feature or all together, and count each row's clipped values."""
    train = values[:n_train]
    values -= train.mean(axis=None if together else 0, dtype=float).astype(np.float32)
    variance = np.einsum("ij,ij->j", train, train, dtype=float) / n_train
    deviation = np.sqrt(variance.mean() if together else variance)
    # A feature that is constant in training becomes 0 everywhere, or its units would reach kernels.
    values *= np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > least).astype(
        np.float32
    )
    clipped = np.zeros(len(values), int)
    if clip:
        for start in range(0, len(values), _ROWS_PER_BLOCK):
            block = values[start : start + _ROWS_PER_BLOCK]
            clipped[start : start + len(block)] = (np.abs(block) > clip).sum(axis=1)
            block.clip(-clip, clip, out=block)
    return clipped
