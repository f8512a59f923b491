"""Array types, and the one way in which loops over arrays are compiled."""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Names = NDArray[Any]

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile a loop on first use, and keep the machine code on disk."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def vectorised(function: Function) -> Function:
    """Compile as `compiled` does, with sums free to be reordered across SIMD lanes."""
    liberties = {"reassoc", "contract", "arcp", "nsz"}
    jit = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=liberties)
    return cast(Function, jit(function))


def read_only(values: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """A contiguous array of `values` that cannot be written to; `values` stays as it is."""
    array = np.ascontiguousarray(values, dtype=dtype).view()
    array.flags.writeable = False
    return array


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = float) -> Floats:
    """Zeros that start on a 64-byte cache line; a SIMD load that straddles two is half as fast."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
