"""Keras networks. Importing this package loads Keras, quietly and set up to share a machine."""

import os
from importlib import import_module
from pathlib import Path


def _load_keras() -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Several workers may share a GPU, so none may take all of its memory at the start.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if threads := os.environ.get("TF_NUM_INTRAOP_THREADS"):
        os.environ.setdefault("PJRT_NPROC", threads)  # the same limit, for JAX
    # TensorFlow writes its greeting straight to the descriptor, whatever the log level.
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        import_module("keras")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


_load_keras()
