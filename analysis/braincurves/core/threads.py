"""One thread for each worker, so that cores are never oversubscribed and sums never reorder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "TF_NUM_INTRAOP_THREADS",
        "TF_NUM_INTEROP_THREADS",
    ),
    "1",
)
"""Environment variables, which libraries read when they load."""


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit this process for a while, then give the caller's own code its threads back."""
    # A library can be limited and restored only once it is loaded.
    import scipy.linalg  # noqa: F401
    import sklearn  # noqa: F401
    from threadpoolctl import threadpool_limits

    unset = ONE_THREAD.keys() - os.environ.keys()
    os.environ.update({name: ONE_THREAD[name] for name in unset})
    try:
        with threadpool_limits(1):
            yield
    finally:
        for name in unset:
            del os.environ[name]
