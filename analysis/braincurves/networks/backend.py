"""What `keras.ops` lacks: gradients and compiling, on TensorFlow and on JAX.

With `fuse`, XLA compiles a whole loop of updates into one program. On a CPU that makes Keras's own
convolution layers ten times slower, so only networks written for it ask for it.
"""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from braincurves.core.errors import InputError

Function = Callable[..., Any]

if keras.backend.backend() == "tensorflow":
    import tensorflow as tf

    tf.get_logger().setLevel("ERROR")  # it takes a second network's first call for a mistake
    ON_GPU = bool(tf.config.list_physical_devices("GPU"))
    if ON_GPU:
        tf.config.experimental.enable_op_determinism()

    def gradient(function: Function, weights: list[Any]) -> tuple[list[Any], Any]:
        """The gradient of the first thing that `function(weights)` returns, and the second."""
        with tf.GradientTape() as tape:
            tape.watch(weights)
            loss, rest = function(weights)
        slopes = tape.gradient(loss, weights, unconnected_gradients="zero")
        return [tf.convert_to_tensor(slope) for slope in slopes], rest

    def compiled(function: Function, fuse: bool) -> Function:
        return tf.function(function, jit_compile=fuse, autograph=False)

elif keras.backend.backend() == "jax":
    import jax

    ON_GPU = jax.default_backend() == "gpu"
    # Left alone, XLA picks GPU kernels by timing them, so that two runs round differently.
    _GPU_OPTIONS = {
        "xla_gpu_deterministic_ops": True,
        "xla_gpu_autotune_level": 0,
        "xla_gpu_enable_triton_gemm": False,  # untimed, cuBLAS is the safer choice
    }

    def gradient(function: Function, weights: list[Any]) -> tuple[list[Any], Any]:
        return jax.grad(function, has_aux=True)(weights)

    def compiled(function: Function, fuse: bool) -> Function:
        return jax.jit(function, compiler_options=_GPU_OPTIONS if ON_GPU else None)

else:
    raise InputError(
        f"Keras is set to its {keras.backend.backend()} back end, on which these networks do not "
        "train. Set KERAS_BACKEND to tensorflow or jax."
    )


def compiled_loop(step: Function, fuse: bool) -> Function:
    """`loop(count, state, inputs)`, which repeats `state = step(index, state, inputs)`."""

    def on_device(count: Any, state: Any, inputs: Any) -> Any:
        return ops.fori_loop(0, count, lambda index, now: step(index, now, inputs), state)

    if fuse or keras.backend.backend() == "tensorflow":
        return compiled(on_device, fuse)

    compiled_step = compiled(step, fuse)

    def step_by_step(count: Any, state: Any, inputs: Any) -> Any:
        for index in range(int(count)):
            state = compiled_step(index, state, inputs)
        return state

    return step_by_step
