"""A Numba type that holds 16 floats and computes on them at once.

The sampler keeps one replica of the map in each lane. With this type a kernel reads like scalar
code (operators and scalars mix freely), and LLVM maps it onto whatever vector registers the
processor has. A comparison gives 1 or 0 in each lane. Nothing here is statistics.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
FUSE = ("contract",)  # allows fused multiply-adds, and keeps NaN and infinity meaningful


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


def constant(vector_type: Any, value: Any) -> Any:
    return ir.Constant(vector_type, [value] * LANES)


def _widest(*kinds: Any) -> LanesType | None:
    lanes = [kind for kind in kinds if isinstance(kind, LanesType)]
    return max(lanes, key=lambda kind: kind.bits, default=None)


def _convert(context: Any, builder: Any, value: Any, kind: Any, lanes: LanesType) -> Any:
    """The value as lanes of the given precision. A scalar is repeated."""
    if kind == lanes:
        return value
    if isinstance(kind, LanesType):
        return (builder.fpext if kind.bits < lanes.bits else builder.fptrunc)(value, lanes.floats)
    scalar = context.cast(builder, value, kind, lanes.dtype)
    one = builder.insert_element(lanes.floats(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, constant(ir.VectorType(ir.IntType(32), LANES), 0))


def _define(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    @type_callable(function)
    def result_type(_: Any) -> Any:
        return lambda left, right: _widest(left, right)

    @lower_builtin(function, LanesType, LanesType)
    @lower_builtin(function, LanesType, types.Number)
    @lower_builtin(function, types.Number, LanesType)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (
            _convert(context, builder, value, kind, signature.return_type)
            for value, kind in zip(args, signature.args, strict=True)
        )
        return emit(builder, left, right)


def _less(builder: Any, left: Any, right: Any) -> Any:
    return builder.fcmp_ordered("<", left, right)


def minimum(left: Any, right: Any) -> Any:
    """The lesser in each lane. For kernels only."""


def maximum(left: Any, right: Any) -> Any:
    """The greater in each lane. For kernels only."""


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=FUSE))
_define(operator.iadd, lambda builder, a, b: builder.fadd(a, b, flags=FUSE))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=FUSE))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=FUSE))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(operator.lt, lambda builder, a, b: builder.uitofp(_less(builder, a, b), a.type))
_define(minimum, lambda builder, a, b: builder.select(_less(builder, a, b), a, b))
_define(maximum, lambda builder, a, b: builder.select(_less(builder, b, a), a, b))


@intrinsic
def where(_: Any, condition: Any, value: Any, otherwise: Any) -> Any:
    """`value` in the lanes where `condition` is not zero, and `otherwise` in the rest."""
    lanes = _widest(value, otherwise) or condition

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.fcmp_unordered("!=", args[0], constant(condition.floats, 0.0))
        options = [_convert(context, builder, args[at], signature.args[at], lanes) for at in (1, 2)]
        return builder.select(chosen, *options)

    return lanes(condition, value, otherwise), generate


@intrinsic
def like(_: Any, array: Any, value: Any) -> Any:
    """A number or lanes, as lanes in the array's precision."""
    lanes = LanesType(array.dtype)
    return lanes(array, value), lambda c, builder, _, args: _convert(
        c, builder, args[1], value, lanes
    )


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Of the lanes at an index into all axes of a C-ordered array but its last."""
    kind, index = signature.args[:2]
    array = context.make_array(kind)(context, builder, args[0])
    several = isinstance(index, types.BaseTuple)
    indices = cgutils.unpack_tuple(builder, args[1]) if several else [args[1]]
    at, *rest = (
        context.cast(builder, value, own, types.intp)
        for value, own in zip(indices, index if several else [index], strict=True)
    )
    for length, value in zip(cgutils.unpack_tuple(builder, array.shape)[1:], rest, strict=False):
        at = builder.add(builder.mul(at, length), value)
    return builder.gep(builder.bitcast(array.data, LanesType(kind.dtype).floats.as_pointer()), [at])


@intrinsic
def get(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`, unchecked, where the last axis holds the lanes. A number is a flat index."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return LanesType(array.dtype)(array, index), generate


@intrinsic
def put(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`, as for `get`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = _convert(context, builder, args[2], value, LanesType(array.dtype))
        builder.store(lanes, _address(context, builder, signature, args), align=4)
        return context.get_dummy_value()

    return types.none(array, index, value), generate


@intrinsic
def add(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] += value`, as for `get`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = _address(context, builder, signature, args)
        lanes = _convert(context, builder, args[2], value, LanesType(array.dtype))
        builder.store(builder.fadd(builder.load(place, align=4), lanes, flags=FUSE), place, align=4)
        return context.get_dummy_value()

    return types.none(array, index, value), generate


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
def alike(_: Any, lanes: Any) -> Any:
    """Whether all lanes have the same bits. Of a repeated scalar, LLVM knows so beforehand."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.shuffle_vector(
            args[0], args[0], constant(ir.VectorType(ir.IntType(32), LANES), 0)
        )
        integers = ir.VectorType(ir.IntType(lanes.bits), LANES)
        same = builder.icmp_signed("==", *(builder.bitcast(v, integers) for v in (args[0], first)))
        return builder.icmp_signed(
            "==", builder.bitcast(same, ir.IntType(LANES)), ir.IntType(LANES)(-1)
        )

    return types.boolean(lanes), generate


def call_llvm(builder: Any, name: str, value: Any) -> Any:
    bits = 32 if value.type.element == ir.FloatType() else 64
    kind, name = ir.FunctionType(value.type, [value.type]), f"llvm.{name}.v{LANES}f{bits}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])


@intrinsic
def sqrt(_: Any, lanes: Any) -> Any:
    return lanes(lanes), lambda _, builder, __, args: call_llvm(builder, "sqrt", args[0])


@intrinsic
def absolute(_: Any, lanes: Any) -> Any:
    return lanes(lanes), lambda _, builder, __, args: call_llvm(builder, "fabs", args[0])
