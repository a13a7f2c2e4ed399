"""Let kernels call the methods of a named tuple.

A noise, a prior or a move reaches compiled code as a named tuple of numbers and arrays. The call
`noise.add_misfit(...)` is resolved from the tuple's class when the caller compiles, so it costs
nothing when it runs, and only the parts in use are ever compiled. Numba looks a method
up by name alone, so it can hide another tuple's field of that name.
"""

from collections.abc import Callable
from inspect import isfunction, signature
from typing import Any

from numba import types
from numba.extending import intrinsic, overload_method

from bmds.kernels.compiler import INNER

_declared: set[str] = set()


def method[Method: Callable[..., Any]](function: Method) -> Method:
    """Mark a method of a named tuple as a kernel. It is copied into its callers."""
    name = function.__name__
    if name not in _declared:
        _declared.add(name)
        options = {**INNER, "forceinline": name != "run"}

        def choose(self: Any, *_: Any) -> Any:
            found = getattr(self.instance_class, name, None)
            return found if isfunction(found) else None  # it may be a field of another tuple

        choose.__signature__ = signature(function)  # type: ignore[attr-defined]
        overload_method(types.BaseNamedTuple, name, jit_options=options, strict=False)(choose)
    return function


@intrinsic
def run_each(typing: Any, moves: Any, target: Any, state: Any) -> Any:
    """`for move in moves: move.run(target, state)`, for a tuple of moves of several classes."""
    calls = [typing.resolve_getattr(move, "run") for move in moves]
    signatures = [typing.resolve_function_type(call, (target, state), {}) for call in calls]

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        for at, (call, typed) in enumerate(zip(calls, signatures, strict=True)):
            move = builder.extract_value(args[0], at)
            context.get_function(call, typed)(builder, (move, *args[1:]))
        return context.get_dummy_value()

    return types.none(moves, target, state), generate
