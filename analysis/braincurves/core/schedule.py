"""What a network's training needs to know, without loading Keras."""

from typing import NamedTuple


class Schedule(NamedTuple):
    """How one network is trained. Each field is an axis of its grid, and so in its cell's key."""

    l2: float = 0.0
    epochs: int = 160
    least_updates: int = 500
    most_updates: int = 500
    batch_size: int = 32
    learning_rate: float = 1e-3
    least_learning_rate: float = 1e-6
    halve_after: int = 3
    """Epochs without a better validation loss until the learning rate halves."""
    stop_after: int = 10

    def epoch_updates(self, n_train: int) -> int:
        """One pass over the training set, within the bounds."""
        return min(max(-(-n_train // self.batch_size), self.least_updates), self.most_updates)
