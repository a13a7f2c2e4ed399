"""Logarithms and other functions of lanes, as polynomials. LLVM has no vector form of them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.polynomial import Chebyshev, Polynomial
from numpy.polynomial.chebyshev import chebpts1

from bmds.kernels.lanes import FUSE, LANES, call_llvm, constant

LN2 = math.log(2.0)
_NODES = (1 + chebpts1(200)) / 2  # from 0 to 1


def _polynomial(builder: Any, at: Any, curve: Chebyshev) -> Any:
    """Emit a polynomial by Horner's rule."""
    *lower, highest = curve.convert(kind=Polynomial).coef.tolist()
    total = constant(at.type, highest)
    for coefficient in reversed(lower):
        product = builder.fmul(total, at, flags=FUSE)
        total = builder.fadd(product, constant(at.type, coefficient), flags=FUSE)
    return total


def _anatomy(lanes: Any) -> tuple[int, int, Callable[[int], Any]]:
    """The bits in a mantissa, the bits of 1.0, and a maker of integer lanes."""
    one = int(np.array(1.0, f"f{lanes.bits // 8}").view(f"i{lanes.bits // 8}"))
    integers = ir.VectorType(ir.IntType(lanes.bits), LANES)
    return 23 if lanes.bits == 32 else 52, one, lambda value: constant(integers, value)


def _split(builder: Any, lanes: Any, value: Any) -> tuple[Any, Any]:
    places, one, integer = _anatomy(lanes)
    bits = builder.bitcast(value, integer(0).type)
    power = builder.ashr(builder.sub(bits, integer(one)), integer(places))
    factor = builder.or_(builder.and_(bits, integer(2**places - 1)), integer(one))
    return builder.sitofp(power, lanes.floats), builder.bitcast(factor, lanes.floats)


@intrinsic
def log2(_: Any, lanes: Any) -> Any:
    """Base-2 logarithm, to 2e-5 in float32 and 1e-12 in float64. Zero gives a finite value."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places, one, integer = _anatomy(lanes)
        degree = 4 if lanes.bits == 32 else 14
        ratio = Chebyshev.fit(_NODES, np.log1p(_NODES) / _NODES / LN2, degree, w=_NODES)
        # x = 2^e (1 + t), with t from 0 to 1. Read as an integer, it is e + t in fixed point.
        if lanes.bits == 32:
            bits, unit = (
                builder.sub(builder.bitcast(args[0], integer(0).type), integer(one)),
                2**places,
            )
            fraction = builder.and_(bits, integer(unit - 1))
            rough, t = builder.sitofp(bits, lanes.floats), builder.sitofp(fraction, lanes.floats)
            ratio = Chebyshev((ratio - 1).coef, unit * ratio.domain)
        else:  # only AVX-512 converts long integers quickly
            (rough, factor), unit = _split(builder, lanes, args[0]), 1
            t = builder.fsub(factor, constant(lanes.floats, 1.0))
        product = builder.fmul(_polynomial(builder, t, ratio), t, flags=FUSE)
        total = builder.fadd(product, rough, flags=FUSE)
        return builder.fmul(total, constant(lanes.floats, 1 / unit), flags=FUSE)

    return lanes(lanes), generate


@intrinsic
def split(_: Any, lanes: Any) -> Any:
    """A positive number as a whole power of 2, and a factor from 1 to 2."""
    return types.UniTuple(lanes, 2)(lanes), lambda _, builder, __, args: cgutils.pack_array(
        builder, _split(builder, lanes, args[0])
    )


@intrinsic
def rough_reciprocal(_: Any, lanes: Any) -> Any:
    """Within 6%, which serves a proposal. Read as an integer, a float is nearly its logarithm."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places, one, integer = _anatomy(lanes)
        mirror = integer(2 * one - 2**places // 10)  # the tenth centres the error
        bits = builder.sub(mirror, builder.bitcast(args[0], mirror.type))
        return builder.bitcast(bits, lanes.floats)

    return lanes(lanes), generate


@intrinsic
def exp2(_: Any, lanes: Any) -> Any:
    """2 to a power, to within rounding. The power is cut off at -100 and 100."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places, _, integer = _anatomy(lanes)
        power = args[0]
        for test, end in [("<", -100.0), (">", 100.0)]:
            limit = constant(lanes.floats, end)
            power = builder.select(builder.fcmp_unordered(test, power, limit), limit, power)
        whole = call_llvm(builder, "floor", power)
        curve = Chebyshev.fit(_NODES, np.exp2(_NODES), 5 if lanes.bits == 32 else 11)
        mantissa = _polynomial(builder, builder.fsub(power, whole), curve)
        exponent = builder.shl(builder.fptosi(whole, integer(0).type), integer(places))
        bits = builder.add(builder.bitcast(mantissa, exponent.type), exponent)
        return builder.bitcast(bits, lanes.floats)

    return lanes(lanes), generate


@intrinsic
def minus_log_normal_cdf(_: Any, lanes: Any) -> Any:
    """-log Phi(z) for z >= 0, to 2e-5 in float32 and 1e-10 in float64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # The function falls like a normal density, so its eighth root is the easier to fit.
        end, degree = (5.0, 5) if lanes.bits == 32 else (7.0, 18)  # flat beyond `end`
        exact = np.array([-math.log1p(-math.erfc(z / 2**0.5) / 2) for z in end * _NODES])
        weights = exact ** (7 / 8) + exact.min() ** 0.75
        curve = Chebyshev.fit(end * _NODES, exact ** (1 / 8), degree, w=weights)
        limit = constant(lanes.floats, end)
        z = builder.select(builder.fcmp_ordered("<", args[0], limit), args[0], limit)
        value = _polynomial(builder, z, curve)
        for _ in range(3):
            value = builder.fmul(value, value, flags=FUSE)
        return value

    return lanes(lanes), generate
