"""Arrays as kernels like them."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from bmds.kernels.lanes import LANES

BLOCK = 2**18  # values handled at once


def padded(count: int) -> int:
    return -(-count // LANES) * LANES


def aligned(shape: tuple[int, ...], dtype: DTypeLike, fill: float | np.ndarray = 0) -> np.ndarray:
    """An array that starts on a cache line: a vector load that straddles two costs double."""
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(n_bytes + 128, np.uint8)
    start = -memory.ctypes.data % 64
    array = memory[start : start + n_bytes].view(dtype).reshape(shape)
    array[...] = fill
    return array


def blocks(count: int, values_each: int = 1) -> Iterator[slice]:
    """Slices of `count` things, each small enough that its temporary arrays stay in the cache."""
    step = max(1, BLOCK // values_each)
    return (slice(start, start + step) for start in range(0, count, step))
