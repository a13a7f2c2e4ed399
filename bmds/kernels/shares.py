"""Let several threads work on one sum, with a hand-over of about a microsecond.

The data alone fix how a sum is cut into shares, and the shares are added in order. So the result
is the same to the last bit, whoever does them. Each helper watches a *seat*, a row of an array in
which the owner of the sum posts a task. The owner does any task that nobody has taken.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bmds.kernels.arrays import aligned
from bmds.kernels.compiler import entry, inlined, kernel

MOST_SHARES = 8
STATUS, FUNCTION, FRAME, COUNT = range(4)  # a seat's columns
IDLE, POSTED, TAKEN, CLOSED = range(4)
POLLS = 2**18  # in one call of `serve`: some thousandths of a second
WORD = ir.IntType(64)


def new_seats(helpers: int) -> np.ndarray:
    return aligned((helpers, 16), np.int64)  # no two on neighbouring cache lines


@inlined
def portion(start: int, stop: int, share: int, count: int) -> tuple[int, int]:
    length = stop - start
    return start + length * share // count, start + length * (share + 1) // count


def shared(function: Callable[..., Any]) -> Any:
    """Turn the kernel `function(share, count, *arguments)` into `total(seats, count, arguments)`.

    It returns lanes or a tuple of them, and writes nothing that another share uses.
    """
    compiled = inlined(function)

    @intrinsic
    def total(typing: Any, seats: Any, count: Any, arguments: Any) -> Any:
        part, hand_out = types.Dispatcher(compiled), types.Dispatcher(_hand_out)
        one = typing.resolve_function_type(part, (types.intp, types.intp, *arguments), {})
        kind = one.return_type
        handing = typing.resolve_function_type(hand_out, (seats, *[types.int64] * 3), {})

        def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
            run, result = context.get_function(part, one), context.get_value_type(kind)
            fields = [WORD, args[2].type, ir.ArrayType(result, MOST_SHARES)]
            with builder.goto_entry_block():
                frame, first = builder.alloca(ir.LiteralStructType(fields)), builder.alloca(result)
            with builder.if_else(builder.icmp_signed("==", args[1], WORD(1)), True) as branches:
                with branches[0]:
                    own = WORD(0), WORD(1), *cgutils.unpack_tuple(builder, args[2])
                    builder.store(run(builder, own), first)
                with branches[1]:
                    for at in range(2):
                        builder.store(args[1 + at], cgutils.gep_inbounds(builder, frame, 0, at))
                    task = _define_task(context, builder.module, frame.type, run)
                    addresses = builder.ptrtoint(task, WORD), builder.ptrtoint(frame, WORD)
                    context.get_function(hand_out, handing)(builder, (args[0], *addresses, args[1]))
                    builder.store(result(None), first)
                    with cgutils.for_range(builder, args[1]) as loop:
                        more = builder.load(cgutils.gep_inbounds(builder, frame, 0, 2, loop.index))
                        builder.store(_add(builder, builder.load(first), more), first)
            return builder.load(first)

        return kind(seats, types.int64, arguments), generate

    return total


def _task_type(context: Any) -> Any:
    """Of a frame's address and a share, after the two pointers of Numba's convention."""
    return context.call_conv.get_function_type(types.none, (types.int64, types.int64))


def _define_task(context: Any, module: Any, frame_type: Any, run: Any) -> Any:
    """A frame holds the count, the arguments, and room for each share's result."""
    task = ir.Function(module, _task_type(context), module.get_unique_name("task"))
    task.linkage, builder = "internal", ir.IRBuilder(task.append_basic_block())
    frame, share = builder.inttoptr(task.args[2], frame_type), task.args[3]
    count, arguments = (builder.load(cgutils.gep_inbounds(builder, frame, 0, at)) for at in (0, 1))
    result = run(builder, (share, count, *cgutils.unpack_tuple(builder, arguments)))
    builder.store(result, cgutils.gep_inbounds(builder, frame, 0, 2, share))
    builder.ret(task.ftype.return_type(0))
    return task


def _add(builder: Any, left: Any, right: Any) -> Any:
    if isinstance(left.type, ir.VectorType):
        return builder.fadd(left, right)
    pairs = zip(*(cgutils.unpack_tuple(builder, side) for side in (left, right)), strict=True)
    return cgutils.pack_array(builder, [builder.fadd(*pair) for pair in pairs])


@intrinsic
def add_each(_: Any, left: Any, right: Any) -> Any:
    """The sum of two tuples of lanes."""
    return left(left, right), lambda _, builder, __, args: _add(builder, *args)


@intrinsic
def _call(_: Any, task: Any, frame: Any, share: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = _task_type(context)
        unused = (pointer(None) for pointer in kind.args[:2])
        builder.call(builder.inttoptr(args[0], kind.as_pointer()), (*unused, *args[1:]))
        return context.get_dummy_value()

    return types.none(types.int64, types.int64, types.int64), generate


@intrinsic
def _change(_: Any, seat: Any, old: Any, new: Any) -> Any:
    """Set the status to `new` if it is `old`, as one step for all threads, and say if it was."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        status = context.make_array(seat)(context, builder, args[0]).data
        return builder.extract_value(builder.cmpxchg(status, *args[1:], "acq_rel", "acquire"), 1)

    return types.boolean(seat, types.int64, types.int64), generate


@intrinsic
def _set(_: Any, seat: Any, new: Any) -> Any:
    """Set the status. Whoever reads it also sees all that this thread wrote before."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        status = context.make_array(seat)(context, builder, args[0]).data
        builder.store_atomic(args[1], status, "release", 8)
        return context.get_dummy_value()

    return types.none(seat, types.int64), generate


@intrinsic
def _poll(_: Any, seat: Any) -> Any:
    """The status, after a pause that leaves the core to its other hardware thread."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if builder.module.triple.startswith("x86"):
            kind, name = ir.FunctionType(ir.VoidType(), []), "llvm.x86.sse2.pause"
            builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [])
        status = context.make_array(seat)(context, builder, args[0]).data
        return builder.load_atomic(status, "acquire", 8)

    return types.int64(seat), generate


@inlined
def _attend(seats: Any, at: int) -> int:
    """Do the task at a seat if one is waiting. Return the status that was found."""
    seat = seats[at]
    status = _poll(seat)
    if status == POSTED and _change(seat, POSTED, TAKEN):
        for share in range(at + 1, seat[COUNT], len(seats) + 1):
            _call(seat[FUNCTION], seat[FRAME], share)
        _set(seat, IDLE)
    return status


@kernel
def _hand_out(seats: Any, task: int, frame: int, count: int) -> None:
    helpers = min(len(seats), count - 1)
    for at in range(helpers):
        seat = seats[at]
        seat[FUNCTION], seat[FRAME], seat[COUNT] = task, frame, count
        _set(seat, POSTED)
    for share in range(0, count, helpers + 1):
        _call(task, frame, share)
    for at in range(helpers):
        while _attend(seats, at) != IDLE:
            pass


@entry
def serve(seats: np.ndarray, at: int) -> bool:
    """Attend a seat for a while, and say whether it is still open."""
    for _ in range(POLLS):  # noqa: SIM110
        if _attend(seats, at) == CLOSED:
            return False
    return True
