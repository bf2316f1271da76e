"""Calling a Python function from compiled code."""

import ctypes
from collections.abc import Callable
from typing import Any

from fimine.native.jit import kernel, llvm, primitive
from fimine.native.structs import Struct


class Stopped(Exception):
    """Unwinds compiled code when a callback fails or the search is cancelled."""


class Callback(Struct):
    """A Python function that compiled code calls with `invoke`.

    Call the compiled code inside `with callback:`, which raises any error of the function.
    """

    address: int

    def __init__(self, function: Callable[[], None]) -> None:
        errors: list[BaseException] = []

        def guarded() -> int:
            try:
                function()
            except BaseException as error:  # an exception cannot pass through C
                errors.append(error)
            return len(errors)

        self.errors = errors
        self._callback = ctypes.CFUNCTYPE(ctypes.c_int64)(guarded)
        super().__init__(address=ctypes.c_void_p.from_buffer(self._callback).value)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        """Replace `Stopped` by what the function raised."""
        if kind is Stopped and self.errors:
            raise self.errors.pop() from None


@primitive(int)
def _call(builder: Any, address: Any) -> Any:
    return builder.call(builder.inttoptr(address, llvm.FunctionType(llvm.I64, []).as_pointer()), [])


@kernel
def invoke(callback: Callback) -> None:
    if _call(callback.address):
        raise Stopped
