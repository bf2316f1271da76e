"""How Python becomes machine code: `entry` and `kernel` for functions, `primitive` for LLVM.

Compiled code runs without numba's reference counting, so it cannot create arrays. It works on the
arrays that it is given, or allocates memory from an `Arena`. In return, calls are cheap, and an
exception can unwind a search without leaking memory.
"""

from collections.abc import Callable
from copy import copy
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import cgutils, codegen, compiler, types
from numba.core.types.misc import unliteral
from numba.core.typing import templates
from numba.extending import lower_builtin

from fimine.native.cache import CodeCache

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _LinkOnly(codegen.JITCodeLibrary):
    """A library whose code runs only after it is linked into an entry, and is optimised there.

    By default, numba optimises and assembles a kernel again at each level of its callers.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelCompiler(compiler.Compiler):
    """numba's compiler, changed to put its output into a `_LinkOnly` library."""

    def define_pipelines(self) -> Any:
        generator = copy(self.state.targetctx.codegen())
        # A kernel has no machine code of its own in which to store numba's environment.
        generator.set_env = lambda name, environment: None
        self.state.library = _LinkOnly(generator, self.state.func_id.func_qualname)
        return super().define_pipelines()


def _compile_for_linking(function: F, inline: bool) -> F:
    decorate = numba.njit(
        pipeline_class=_KernelCompiler, no_cpython_wrapper=True, forceinline=inline, **_OPTIONS
    )
    compiled = decorate(function)
    # numba would compile a copy for each constant argument. Without the literal types, one
    # compilation serves all callers.
    typed_call = compiled.get_call_template
    compiled.get_call_template = lambda args, keywords: typed_call(
        tuple(map(unliteral, args)), keywords
    )
    return compiled


def kernel(function: F) -> F:
    """Compile a function that only compiled code may call. It may call itself."""
    return _compile_for_linking(function, inline=False)


def inlined(function: F) -> F:
    """Compile a kernel that is always inlined, and so is specialised for constant arguments."""
    return _compile_for_linking(function, inline=True)


def entry(notice: str | None = None, gil: bool = False) -> Callable[[F], F]:
    """Compile a function that Python calls, always with the same types, and cache it on disk.

    The function releases the GIL, unless `gil` is true. If `notice` is given, the user is told
    under that name that the function is being compiled.
    """

    def decorate(function: F) -> F:
        compiled = numba.njit(nogil=not gil, **_OPTIONS)(function)
        compiled._cache = CodeCache(function, notice)
        return compiled

    return decorate


def define(key: Any, operands: tuple[Any, ...], result: Any, emit: Callable[..., Any]) -> None:
    """Define the function or operator `key` in kernels, for arguments of the classes `operands`.

    `emit(builder, *values)` generates the LLVM code, and receives every integer as a signed 64-bit
    value. `result` is a numba type, or a function that computes one from the arguments' types.
    """

    class Template(templates.AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            if len(arguments) != len(operands) or not all(map(isinstance, arguments, operands)):
                return None
            widened = [types.int64 if isinstance(a, types.Integer) else a for a in arguments]
            return (result if isinstance(result, types.Type) else result(*widened))(*widened)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = emit(builder, *values)
        return context.get_dummy_value() if signature.return_type == types.none else value

    Template.key = key
    templates.infer_global(key, types.Function(Template))
    lower_builtin(key, *operands)(lower)


def primitive(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make `emit(builder, *values)` callable from kernels as `emit(*values)`; see `define`."""

    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        define(emit, (types.Type,) * (emit.__code__.co_argcount - 1), result, emit)
        return emit

    return decorate


def call_llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Emit a call of an LLVM intrinsic, or of a C function that the interpreter exports."""
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)
