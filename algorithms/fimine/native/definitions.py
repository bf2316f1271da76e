"""Kernels, primitives and operators as they are defined. Nothing here compiles them."""

from collections.abc import Callable
from functools import cached_property
from types import FunctionType
from typing import Any, NamedTuple


class Kernel:
    """A Python function that is compiled into each entry that calls it."""

    def __init__(self, function: Any, inline: bool = False) -> None:
        self._function, self.inline = function, inline
        self.__name__, self.__doc__ = function.__name__, function.__doc__

    @cached_property
    def function(self) -> FunctionType:
        """The function, with its globals as they are at its first use.

        Both the cache's key and the machine code are made from this copy, so they always agree.
        """
        given = self._function
        frozen = FunctionType(
            given.__code__, dict(given.__globals__), None, given.__defaults__, given.__closure__
        )
        frozen.__annotations__ = given.__annotations__
        return frozen

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"{self.__name__} is a kernel, and only compiled code can call it")


class Primitive:
    """A function for kernels that is written in LLVM instructions.

    `emit(builder, *values)` generates them, and receives every integer as a signed 64-bit value.
    `result` is the type that it returns, or a function that computes it from the arguments' types.
    """

    def __init__(self, emit: Callable[..., Any], result: Any) -> None:
        self.emit, self.result = emit, result

    def __call__(self, *arguments: Any) -> Any:
        """Another primitive calls this one with its builder, and a kernel calls it without."""
        return self.emit(*arguments)


class Operator(NamedTuple):
    """The meaning of one of Python's operators in kernels, for operands of some classes."""

    operator: Callable[..., Any]
    operands: tuple[type, ...]  # each is `int`, `bool`, `Pointer` or `VectorType`
    primitive: Primitive


NEW_OPERATORS: list[Operator] = []  # those that the compiler has not yet been told about
