"""How numba compiles kernels: each is optimised once, as a whole, with the inner kernels that it calls.

Left to itself, it first optimises every function alone, and makes machine code of inner kernels that nothing runs.
That is a quarter of the time of compiling, and the kernels are no faster for it.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from turnjudge.compiled.cache import keep_on_disk

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}
# Without a Python entry point or reference counting, an inner kernel compiles sooner and costs nothing to call.
_INNER_OPTIONS: dict[str, Any] = {"no_cpython_wrapper": True, "_nrt": False, "forceinline": True}


def dispatcher_of(function: Callable[..., object], *, inner: bool) -> Any:
    if inner:
        return numba.njit(**_OPTIONS, **_INNER_OPTIONS, pipeline_class=_InnerCompiler)(function)
    return keep_on_disk(numba.njit(**_OPTIONS, pipeline_class=_Compiler)(function))


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout  # all that is kept of this step


class _InnerLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Callers link in a copy. The original is marked as available elsewhere, so LLVM makes no code of it."""
        self._shared_module = self._final_module.clone()
        for module, linkage in ((self._shared_module, "linkonce_odr"), (self._final_module, "available_externally")):
            for function in module.functions:
                if not function.is_declaration:
                    function.linkage = linkage


class _Compiler(Compiler):
    library: type[_Library] = _Library

    def compile_extra(self, function: Callable[..., object]) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _InnerCompiler(_Compiler):
    library = _InnerLibrary
