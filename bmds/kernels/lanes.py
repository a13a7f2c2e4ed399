"""A Numba type that holds 16 floats and computes on them at once.

Numba's own vectoriser has no logarithm, and its loop set-up costs more than a short row. With
this type a kernel reads like scalar code (+, -, * and scalars mix freely), and LLVM maps it onto
whatever vector registers the processor has. Nothing here is statistics.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.polynomial import Chebyshev, Polynomial
from numpy.polynomial.chebyshev import chebpts1

LANES = 16
_FUSE = ("contract",)  # allows fused multiply-adds, and keeps NaN and infinity meaningful


class LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.bits = dtype.bitwidth
        self.floats = ir.VectorType(ir.FloatType() if self.bits == 32 else ir.DoubleType(), LANES)
        super().__init__(f"Lanes({dtype})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, lanes.floats)


def _constant(vector_type: Any, value: Any) -> Any:
    return ir.Constant(vector_type, [value] * LANES)


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: LanesType) -> Any:
    """The value as lanes: a scalar is repeated."""
    if isinstance(kind, LanesType):
        return value
    scalar = context.cast(builder, value, kind, lanes.dtype)
    one = builder.insert_element(lanes.floats(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, _constant(ir.VectorType(ir.IntType(32), LANES), 0))


def _define_operator(python_operator: Callable[..., Any], instruction: str) -> None:
    @type_callable(python_operator)
    def result_type(_: Any) -> Any:
        return lambda left, right: next(
            (kind for kind in (left, right) if isinstance(kind, LanesType)), None
        )

    @lower_builtin(python_operator, LanesType, LanesType)
    @lower_builtin(python_operator, LanesType, types.Float)
    @lower_builtin(python_operator, types.Float, LanesType)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (
            _spread(context, builder, value, kind, signature.return_type)
            for value, kind in zip(args, signature.args, strict=True)
        )
        return getattr(builder, instruction)(left, right, flags=_FUSE)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    floats = LanesType(signature.args[0].dtype).floats
    return builder.bitcast(builder.gep(array.data, [args[1]]), floats.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """`array.flat[start : start + LANES]`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return LanesType(array.dtype)(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """`array.flat[start : start + LANES] = lanes`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, lanes), generate


@intrinsic
def zeros_for(_: Any, array: Any) -> Any:
    """Lanes of zeros, in the array's precision."""
    lanes = LanesType(array.dtype)
    return lanes(array), lambda *_: _constant(lanes.floats, 0.0)


@intrinsic
def unless_nan(_: Any, guard: Any, value: Any, otherwise: Any) -> Any:
    """`value` in the lanes where `guard` is a number, and `otherwise` in the rest."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("ord", args[0], args[0]), args[1], args[2])

    return guard(guard, value, otherwise), generate


@intrinsic
def unless_zero(_: Any, guard: Any, value: Any) -> Any:
    """`value`, with zero in the lanes where `guard` is zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = _constant(guard.floats, 0.0)
        return builder.select(builder.fcmp_ordered("==", args[0], zeros), zeros, args[1])

    return guard(guard, value), generate


@intrinsic
def lane_sum(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, as a float64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total, half = args[0], LANES // 2
        while half:
            halves = [
                builder.shuffle_vector(
                    total, total, ir.VectorType(ir.IntType(32), half)(list(range(at, at + half)))
                )
                for at in (0, half)
            ]
            total, half = builder.fadd(*halves), half // 2
        scalar = builder.extract_element(total, ir.IntType(32)(0))
        return context.cast(builder, scalar, lanes.dtype, types.float64)

    return types.float64(lanes), generate


@intrinsic
def sqrt(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(lanes.floats, [lanes.floats])
        name = f"llvm.sqrt.v{LANES}f{lanes.bits}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return lanes(lanes), generate


def _polynomial(builder: Any, at: Any, curve: Chebyshev) -> Any:
    """Emit a polynomial by Horner's rule."""
    *lower, highest = curve.convert(kind=Polynomial).coef.tolist()
    total = _constant(at.type, highest)
    for coefficient in reversed(lower):
        product = builder.fmul(total, at, flags=_FUSE)
        total = builder.fadd(product, _constant(at.type, coefficient), flags=_FUSE)
    return total


@intrinsic
def log2(_: Any, lanes: Any) -> Any:
    """Base-2 logarithm, to 2e-5 in float32 and 1e-12 in float64. Zero gives a finite value."""
    mantissa_bits, degree = (23, 4) if lanes.bits == 32 else (52, 14)
    one = int(np.array(1.0, f"f{lanes.bits // 8}").view(f"i{lanes.bits // 8}"))
    integers = ir.VectorType(ir.IntType(lanes.bits), LANES)
    nodes = (1 + chebpts1(200)) / 2
    ratio = Chebyshev.fit(nodes, np.log1p(nodes) / nodes / math.log(2), degree, w=nodes)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # x = 2^exponent (1 + t), with t from 0 to 1, is read off x's bits.
        bits = builder.bitcast(args[0], integers)
        exponent = builder.sub(bits, _constant(integers, one))
        exponent = builder.ashr(exponent, _constant(integers, mantissa_bits))
        fraction = builder.and_(bits, _constant(integers, 2**mantissa_bits - 1))
        mantissa = builder.or_(fraction, _constant(integers, one))
        t = builder.fsub(builder.bitcast(mantissa, lanes.floats), _constant(lanes.floats, 1.0))
        product = builder.fmul(_polynomial(builder, t, ratio), t, flags=_FUSE)
        return builder.fadd(product, builder.sitofp(exponent, lanes.floats), flags=_FUSE)

    return lanes(lanes), generate


@intrinsic
def log_normal_cdf(_: Any, lanes: Any) -> Any:
    """log Phi(z) for z >= 0, to 1e-6 in float32 and 1e-12 in float64."""
    end, degree = (5.4, 16) if lanes.bits == 32 else (7.6, 36)  # flat beyond `end`

    def exact(t: float) -> float:
        return math.log1p(-math.erfc((t + 1) * end / 2 / 2**0.5) / 2)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        one = _constant(lanes.floats, 1.0)
        t = builder.fsub(builder.fmul(args[0], _constant(lanes.floats, 2 / end)), one)
        curve = _polynomial(builder, t, Chebyshev.interpolate(np.vectorize(exact), degree))
        return builder.select(builder.fcmp_ordered("<", t, one), curve, _constant(one.type, 0.0))

    return lanes(lanes), generate
