"""Compile inner kernels only as far as linking needs.

Numba optimises every function and makes machine code of it, together with all that it calls, and
does so again for each caller. Python calls no inner kernel, so only the last of those is used.
"""

from copy import copy
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        """Only kernels marked for it are inlined. LLVM would copy a row's loops into every move."""
        for function in module.functions:
            if not function.is_declaration and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """There is no machine code in which to store a pointer to the function's environment."""
        codegen = copy(self._codegen)
        codegen.set_env = lambda name, environment: None
        return codegen


class LinkOnlyCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
