"""Random numbers inside kernels: NumPy's SFC64 generator, bit for bit, on a plain record.

A bundle of replicas owns a stream, so draws do not depend on which thread runs it. Each of its
lanes also has a xoshiro128+ generator (Blackman and Vigna 2021), and those advance together.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from bmds.kernels.compiler import inlined, kernel
from bmds.kernels.lanes import LANES, LanesType, absolute, constant, sqrt
from bmds.kernels.special import LN2, log2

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


def new_lane_streams(rng: np.random.Generator) -> np.ndarray:
    return rng.integers(1, 2**32, (4, LANES), np.uint32)


@intrinsic
def lane_uniform(_: Any, streams: Any) -> Any:
    """A draw from (0, 1) in each lane, symmetric about a half."""
    lanes, words = LanesType(types.float32), ir.VectorType(ir.IntType(32), LANES)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = context.make_array(streams)(context, builder, args[0]).data
        start = builder.bitcast(start, words.as_pointer())
        places = [builder.gep(start, [ir.IntType(32)(at)]) for at in range(4)]
        a, b, c, d = (builder.load(place, align=4) for place in places)
        odd = builder.or_(builder.lshr(builder.add(a, d), constant(words, 8)), constant(words, 1))
        c, d = builder.xor(c, a), builder.xor(d, b)
        turned = builder.shl(d, constant(words, 11)), builder.lshr(d, constant(words, 21))
        shifted = builder.shl(b, constant(words, 9))
        after = builder.xor(a, d), builder.xor(b, c), builder.xor(c, shifted), builder.or_(*turned)
        for place, word in zip(places, after, strict=True):
            builder.store(word, place, align=4)
        return builder.fmul(builder.sitofp(odd, lanes.floats), constant(lanes.floats, 2.0**-24))

    return lanes(streams), generate


@inlined
def lane_normal(streams: Any) -> Any:
    """A standard normal draw in each lane, by Box and Muller's transformation."""
    radius = sqrt(absolute(log2(lane_uniform(streams))) * (2.0 * LN2))
    angle = (lane_uniform(streams) - 0.5) * math.pi
    square, sine = angle * angle, angle
    for term in (110.0, 72.0, 42.0, 20.0, 6.0):  # Taylor's series, good to 6e-8
        sine = angle - sine * square / term
    return radius * sine
