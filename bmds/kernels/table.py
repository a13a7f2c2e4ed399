"""Short tables of lanes, for an index that is known only when the kernel runs.

A tuple would be searched by branches. A pointer to it can be indexed and written to, unchecked.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, type_callable

from bmds.kernels.lanes import LanesType
from bmds.kernels.pointer import PointerType


@intrinsic(prefer_literal=True)
def zeros(_: Any, array: Any, count: Any) -> Any:
    """A tuple of lanes in the array's precision. The count is a constant."""
    kind = types.UniTuple(LanesType(array.dtype), count.literal_value)
    return kind(array, count), lambda context, *_: context.get_constant_null(kind)


@intrinsic(prefer_literal=True)
def scratch(_: Any, array: Any, count: Any) -> Any:
    """A pointer to such a tuple on the stack, not yet filled."""
    kind = types.UniTuple(LanesType(array.dtype), count.literal_value)

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        with builder.goto_entry_block():
            return builder.alloca(context.get_value_type(kind))

    return PointerType(kind)(array, count), generate


@type_callable(operator.getitem)
def _type_of_entry(_: Any) -> Any:
    return lambda kind, at: kind.target.dtype if isinstance(kind, PointerType) else None


@lower_builtin(operator.getitem, PointerType, types.Integer)
def _read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, args[0], 0, args[1]))


@type_callable(operator.setitem)
def _type_of_writing(_: Any) -> Any:
    return lambda kind, at, value: types.none if isinstance(kind, PointerType) else None


@lower_builtin(operator.setitem, PointerType, types.Integer, LanesType)
def _write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], cgutils.gep_inbounds(builder, args[0], 0, args[1]))
    return context.get_dummy_value()


@intrinsic
def count_up_to(_: Any, knots: Any, lanes: Any) -> Any:
    """How many of a tuple's numbers are at most the first lane's, by one vector comparison."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word, count = ir.IntType(32), len(knots)
        row = ir.VectorType(lanes.floats.element, count)(ir.Undefined)
        for at, knot in enumerate(cgutils.unpack_tuple(builder, args[0])):
            knot = context.cast(builder, knot, knots.dtype, lanes.dtype)
            row = builder.insert_element(row, knot, word(at))
        first = builder.shuffle_vector(args[1], args[1], ir.VectorType(word, count)([0] * count))
        flags = builder.bitcast(builder.fcmp_ordered("<=", row, first), ir.IntType(count))
        return builder.ctpop(builder.zext(flags, ir.IntType(64)))

    return types.intp(knots, lanes), generate
