"""Pass a named tuple between kernels as one pointer.

Numba copies a tuple of arrays word by word at each call, which costs more than a short row.
`pointer_to(model)` reads like `model`, and is valid until the kernel that made it returns.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model


class PointerType(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Pointer({target})")


@register_model(PointerType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: PointerType) -> None:
        super().__init__(manager, pointer, manager[pointer.target].get_value_type().as_pointer())


@infer_getattr
class _FieldType(AttributeTemplate):
    key = PointerType

    def generic_resolve(self, pointer: PointerType, name: str) -> Any:
        return pointer.target[pointer.target.fields.index(name)]


@lower_getattr_generic(PointerType)
def _read_field(context: Any, builder: Any, pointer: PointerType, value: Any, name: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, value, 0, pointer.target.fields.index(name)))


@intrinsic
def pointer_to(_: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once_value(builder, args[0])

    return PointerType(target)(target), generate


@intrinsic
def contents(_: Any, pointer: Any) -> Any:
    return pointer.target(pointer), lambda _, builder, __, args: builder.load(args[0])
