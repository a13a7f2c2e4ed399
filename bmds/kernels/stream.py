"""Random numbers inside kernels: NumPy's SFC64 generator, bit for bit, on a plain record.

Each replica owns a stream, so draws do not depend on which thread runs it. A NumPy Generator
cannot be held in an array, and each call to one leaves the vector loop.
"""

import math
from typing import Any

import numpy as np

from bmds.kernels.compiler import inlined, kernel

STREAM = np.dtype([(word, np.uint64) for word in ("a", "b", "c", "counter")], align=True)


def new_stream(rng: np.random.Generator) -> tuple[int, ...]:
    """The fields of a STREAM record."""
    return tuple(np.random.SFC64(rng.integers(2**63, size=2)).state["state"]["state"])


@inlined
def uniform(stream: Any) -> float:
    """A draw from [0, 1)."""
    word = stream.a + stream.b + stream.counter
    stream.counter += np.uint64(1)
    stream.a = stream.b ^ (stream.b >> np.uint64(11))
    stream.b = stream.c + (stream.c << np.uint64(3))
    stream.c = ((stream.c << np.uint64(24)) | (stream.c >> np.uint64(40))) + word
    return np.int64(word >> np.uint64(11)) * 2.0**-53  # type: ignore[return-value]


@inlined
def below(stream: Any, count: int) -> int:
    """A whole number from 0 to count - 1."""
    return int(uniform(stream) * count)


@inlined
def exponential(stream: Any) -> float:
    return -math.log(1.0 - uniform(stream))


@kernel
def normal(stream: Any) -> float:
    return math.sqrt(2.0 * exponential(stream)) * math.cos(2.0 * math.pi * uniform(stream))


@inlined
def accepts(stream: Any, log_ratio: float) -> bool:
    """The Metropolis rule, for every proposal in the package. NaN is rejected."""
    draw, fall = uniform(stream), max(-log_ratio, 0.0)
    # exp(fall) is at least this polynomial, which settles most rejections without the call.
    return draw * (1.0 + fall * (1.0 + fall * (0.5 + fall / 6.0))) < 1.0 and draw < math.exp(
        log_ratio
    )
