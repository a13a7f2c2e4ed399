"""A short table of lanes on the stack, for an index that is known only when the kernel runs.

A tuple would be searched by branches. `table(values)` reads like the tuple and can be written to,
unchecked. It is valid until the kernel that made it returns.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from bmds.kernels.lanes import LanesType


class TableType(types.Type):
    def __init__(self, values: Any) -> None:
        self.values = values
        super().__init__(f"Table({values})")


@register_model(TableType)
class _TableModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: TableType) -> None:
        super().__init__(manager, kind, manager[kind.values].get_value_type().as_pointer())


@intrinsic(prefer_literal=True)
def zeros(_: Any, array: Any, count: Any) -> Any:
    """A tuple of lanes in the array's precision. The count is a constant."""
    kind = types.UniTuple(LanesType(array.dtype), count.literal_value)
    return kind(array, count), lambda context, *_: context.get_constant_null(kind)


@intrinsic
def table(_: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = cgutils.alloca_once(builder, args[0].type, zfill=False)
        builder.store(args[0], pointer)
        return pointer

    return TableType(values)(values), generate


@intrinsic
def contents(_: Any, kind: Any) -> Any:
    """A table's values, as a tuple again."""
    return kind.values(kind), lambda _, builder, __, args: builder.load(args[0])


@type_callable(operator.getitem)
def _type_of_entry(_: Any) -> Any:
    return lambda kind, at: kind.values.dtype if isinstance(kind, TableType) else None


@lower_builtin(operator.getitem, TableType, types.Integer)
def _read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, args[0], 0, args[1]))


@type_callable(operator.setitem)
def _type_of_writing(_: Any) -> Any:
    return lambda kind, at, value: types.none if isinstance(kind, TableType) else None


@lower_builtin(operator.setitem, TableType, types.Integer, LanesType)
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
