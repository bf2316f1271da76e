"""Helpers for writing primitives. Reach this module through `jit.llvm`, which imports it late."""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir

from fimine.native.compiler import target_processor

I1, I8, I32, I64 = map(ir.IntType, (1, 8, 32, 64))
VOID, BYTE_POINTER = ir.VoidType(), I8.as_pointer()

# Primitives use these classes by their names in this module.
IntType, VectorType, FunctionType = ir.IntType, ir.VectorType, ir.FunctionType


def processor_name() -> str:
    """LLVM's name for the processor that the code is compiled for."""
    return target_processor()[0]


def has_feature(feature: str) -> bool:
    """Whether that processor has an LLVM feature, such as `avx512f`."""
    return f"+{feature}" in target_processor()[1].split(",")


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Emit a call of an LLVM intrinsic, or of a C function that the interpreter exports."""
    function = builder.module.globals.get(name)
    if function is None:
        signature = ir.FunctionType(result, [value.type for value in values])
        function = ir.Function(builder.module, signature, name)
    return builder.call(function, values)


def suffix(value: Any) -> str:
    """The type of `value` as it is written in the name of an LLVM intrinsic, such as v8i64."""
    of = value.type
    return f"v{of.count}{of.element}" if isinstance(of, ir.VectorType) else str(of)


def widen(builder: Any, value: Any) -> Any:
    """Extend an integer to 64 bits. Bytes are unsigned, and all wider integers are signed."""
    return (builder.zext if value.type.width <= 8 else builder.sext)(value, I64)


def narrow(builder: Any, value: Any, element: Any) -> Any:
    """Convert an integer to the LLVM type `element`, dropping the high bits that do not fit."""
    return builder.trunc(widen(builder, value), element)


def constant_vector(values: Iterable[int], element: Any = I32) -> Any:
    lanes = [element(value) for value in values]
    return ir.Constant(ir.VectorType(element, len(lanes)), lanes)


def constant_table(module: Any, name: str, rows: list[Any]) -> None:
    """Add an array of constants to the module. Modules that are linked share one of each name."""
    table = ir.GlobalVariable(module, ir.ArrayType(rows[0].type, len(rows)), name)
    table.linkage, table.global_constant = "linkonce_odr", True
    table.initializer = ir.Constant(table.value_type, rows)
