"""Compiles an entry into an object file. This is the only module that uses numba.

It is imported only when the cache lacks an entry. numba infers the types of the kernels and turns
them into LLVM IR. They are then linked into their entry, and optimised there once. Much of
this relies on numba's private interfaces, which is why `pyproject.toml` bounds its version.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache
from sys import platform
from typing import Any

import llvmlite.binding as binding
import numba
from llvmlite import ir
from numba.core import codegen, compiler, compiler_lock, config, imputils, types
from numba.core.registry import cpu_target
from numba.core.types.misc import unliteral
from numba.core.typing import templates
from numba.extending import lower_builtin, models, register_model, typeof_impl

from fimine.native.calling import SYMBOL, Signature, Status
from fimine.native.definitions import NEW_OPERATORS, Kernel, Primitive
from fimine.native.value_types import ArrayType, Pointer, StructBase, VectorType

_WORD = ir.IntType(64)
_NUMBA_SYMBOLS = ("numba_", "NRT_", "_ZN5numba")


def compile_entry(entry: Kernel, signature: Signature) -> bytes:
    """The position-independent object file in which `SYMBOL` calls `entry`; see `calling`."""
    with compiler_lock.global_compiler_lock, _jit_enabled():
        while NEW_OPERATORS:
            operator, operands, primitive = NEW_OPERATORS.pop()
            template = _template(operator, tuple(map(_CLASSES.get, operands)), primitive)
            templates.infer_global(operator, types.Function(template))
        dispatcher, argument_types = _dispatcher(entry), tuple(map(_to_numba, signature))
        dispatcher.compile(argument_types)
        compiled = dispatcher.overloads[argument_types]
        library = _LinkOnly(compiled.target_context.codegen(), entry.__name__)
        library.add_ir_module(_c_function(compiled))
        library.add_linking_library(compiled.library)
        library.finalize()
        return _optimise_and_assemble(library._final_module)


def target_processor() -> tuple[str, str]:
    """The name and the features of this processor, or those that numba's variables ask for."""
    return cpu_target.target_context.codegen().magic_tuple()[1:]


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """Kernels cannot run uncompiled, so NUMBA_DISABLE_JIT does not apply to them."""
    disabled, config.DISABLE_JIT = config.DISABLE_JIT, False
    try:
        yield
    finally:
        config.DISABLE_JIT = disabled


# Types


class _Type(types.Type):
    """numba's type for a pointer, a struct or a vector of `fimine.native.value_types`."""

    def __init__(self, ours: Any) -> None:
        self.ours = ours
        is_vector = isinstance(ours, VectorType)
        super().__init__(f"Vector{ours.bits}x{ours.lanes}" if is_vector else ours.__name__)

    @property
    def key(self) -> Any:
        return self.ours


class _Pointer(_Type):
    pass


class _Struct(_Type):
    pass


class _Vector(_Type):
    pass


@register_model(_Pointer)
@register_model(_Struct)
@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, of: _Type) -> None:
        element = _WORD if isinstance(of, _Struct) else ir.IntType(of.ours.bits)
        is_vector = isinstance(of, _Vector)
        llvm_type = ir.VectorType(element, of.ours.lanes) if is_vector else element.as_pointer()
        super().__init__(manager, of, llvm_type)


_CLASSES = {int: types.Integer, bool: types.Boolean, Pointer: _Pointer, VectorType: _Vector}
_SCALARS = {int: types.int64, bool: types.boolean, float: types.float64, None: types.none}


def _to_numba(ours: Any) -> Any:
    if isinstance(ours, types.Type):
        return ours
    if isinstance(ours, ArrayType):
        return types.Array(numba.from_dtype(ours.dtype), ours.ndim, "C")
    if isinstance(ours, VectorType):
        return _Vector(ours)
    if ours in _SCALARS:
        return _SCALARS[ours]
    return _Struct(ours) if issubclass(ours, StructBase) else _Pointer(ours)


# The fields of structs


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):
    key = _Struct

    def generic_resolve(self, struct: _Struct, name: str) -> Any:
        fields = struct.ours._field_types
        return _to_numba(fields[name]) if name in fields else None


def _locate(context: Any, builder: Any, struct: _Struct, base: Any, name: str) -> Any:
    fields = struct.ours._field_types
    field = builder.gep(base, [_WORD(list(fields).index(name))], inbounds=True)
    return builder.bitcast(field, context.get_value_type(_to_numba(fields[name])).as_pointer())


@imputils.lower_getattr_generic(_Struct)
def _get_field(context: Any, builder: Any, struct: _Struct, base: Any, name: str) -> Any:
    return builder.load(_locate(context, builder, struct, base, name))


@imputils.lower_setattr_generic(_Struct)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    (struct, given), (base, value) = signature.args, values
    value = context.cast(builder, value, given, _to_numba(struct.ours._field_types[name]))
    builder.store(value, _locate(context, builder, struct, base, name))


# Primitives and operators


def _template(key: Any, operands: tuple[Any, ...], primitive: Primitive) -> Any:
    """Tell numba how to type and how to compile a call of `key` on operands of these classes."""

    class Template(templates.AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            if len(arguments) != len(operands) or not all(map(isinstance, arguments, operands)):
                return None
            widened = [types.int64 if isinstance(a, types.Integer) else a for a in arguments]
            result = primitive.result
            if callable(result) and not isinstance(result, type):
                result = result(*(a.ours if isinstance(a, _Type) else a for a in widened))
            return _to_numba(result)(*widened)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = primitive.emit(builder, *values)
        return context.get_dummy_value() if signature.return_type == types.none else value

    Template.key = key
    lower_builtin(key, *operands)(lower)
    return Template


@cache
def _primitive_type(primitive: Primitive) -> Any:
    operands = (types.Type,) * (primitive.emit.__code__.co_argcount - 1)
    return types.Function(_template(primitive, operands, primitive))


typeof_impl.register(Primitive)(lambda primitive, _: _primitive_type(primitive))


# Kernels


class _LinkOnly(codegen.JITCodeLibrary):
    """A library that numba neither optimises nor assembles.

    By default, it would do both to a kernel again at each level of its callers.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _KernelCompiler(compiler.Compiler):
    """numba's compiler, changed to put its output into a `_LinkOnly` library."""

    def define_pipelines(self) -> Any:
        generator = copy(self.state.targetctx.codegen())
        # A kernel has no machine code of its own in which to store numba's environment.
        generator.set_env = lambda name, environment: None
        self.state.library = _LinkOnly(generator, self.state.func_id.func_qualname)
        return super().define_pipelines()


@cache
def _dispatcher(kernel: Kernel) -> Any:
    dispatcher = numba.njit(
        pipeline_class=_KernelCompiler,
        forceinline=kernel.inline,
        error_model="numpy",
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        _nrt=False,
    )(kernel.function)
    # numba would compile a copy for each constant argument. Without the literal types, one
    # compilation serves all callers.
    typed_call = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, keywords: typed_call(
        tuple(map(unliteral, args)), keywords
    )
    return dispatcher


typeof_impl.register(Kernel)(lambda kernel, _: types.Dispatcher(_dispatcher(kernel)))


# The object file


def _c_function(compiled: Any) -> Any:
    """A module with the C function that `calling` describes, which calls a compiled kernel."""
    context, signature = compiled.target_context, compiled.signature
    module, parameters = context.create_module(SYMBOL), []
    for of in signature.args:
        n_words = 1 + of.ndim if isinstance(of, types.Array) else 1
        parameters += [ir.DoubleType() if of == types.float64 else _WORD] * n_words
    function = ir.Function(
        module, ir.FunctionType(_WORD, [*parameters, _WORD.as_pointer()]), SYMBOL
    )
    builder = ir.IRBuilder(function.append_basic_block())
    *numbers, result = function.args
    unread = iter(numbers)
    arguments = [_argument(context, builder, of, unread) for of in signature.args]
    callee = context.declare_function(module, compiled.fndesc)
    status, value = context.call_conv.call_function(
        builder, callee, signature.return_type, signature.args, arguments
    )
    with builder.if_then(status.is_error, likely=False):
        pickled = builder.load(status.excinfoptr)
        builder.store(builder.ptrtoint(builder.extract_value(pickled, 0), _WORD), result)
        size = builder.sext(builder.extract_value(pickled, 1), _WORD)
        builder.store(size, builder.gep(result, [_WORD(1)]))
        builder.ret(_WORD(Status.RAISED.value))
    builder.ret(_WORD(_store_result(context, builder, signature.return_type, value, result).value))
    return module


def _argument(context: Any, builder: Any, of: Any, numbers: Iterator[Any]) -> Any:
    """Make one of the kernel's arguments from the next of the numbers that Python passes."""
    if isinstance(of, _Struct):
        return builder.inttoptr(next(numbers), _WORD.as_pointer())
    if not isinstance(of, types.Array):
        return next(numbers)
    array, element = context.make_array(of)(context, builder), context.get_data_type(of.dtype)
    data = builder.inttoptr(next(numbers), element.as_pointer())
    shape = [next(numbers) for _ in range(of.ndim)]
    strides = [_WORD(context.get_abi_sizeof(element))]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


def _store_result(context: Any, builder: Any, of: Any, value: Any, result: Any) -> Status:
    if of == types.none:
        return Status.NONE
    if isinstance(of, types.Float):
        double = context.cast(builder, value, of, types.float64)
        builder.store(builder.bitcast(double, _WORD), result)
        return Status.FLOAT
    if not isinstance(of, types.Integer | types.Boolean):
        raise TypeError(f"an entry returns a number, a boolean or nothing, not {of}")
    builder.store(context.cast(builder, value, of, types.int64), result)
    return Status.BOOL if isinstance(of, types.Boolean) else Status.INT


def _optimise_and_assemble(module: Any) -> bytes:
    name, features = target_processor()
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        name,
        features,
        opt=3,
        reloc="pic",
        codemodel="default" if platform == "linux" else "jitdefault",  # only Linux links
    )
    options = binding.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization, options.slp_vectorization = True, False
    passes = binding.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    # Internal symbols are called directly. Before optimising, this would make LLVM inline every
    # kernel that has one caller, and the huge functions would take long to compile.
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != SYMBOL:
            symbol.linkage = "internal"
        elif symbol.name.startswith(_NUMBA_SYMBOLS):
            raise TypeError(f"{module.name} uses {symbol.name}, which needs numba at run time")
    return machine.emit_object(module)
