"""How Python becomes machine code: `entry` and `kernel` for functions, `primitive` for LLVM.

The decorators only note what they are given. An entry's code is loaded at its first call, and numba
is imported only if that code is not in the cache.

Compiled code runs without numba's runtime, so it cannot create arrays. It works on the arrays that
it is given, or allocates memory from an `Arena`. In return, calls are cheap, and an exception can
unwind a search without leaking memory. The arguments of an exception must be constants.
"""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar, cast

from fimine.native import calling, loader
from fimine.native.definitions import NEW_OPERATORS, Kernel, Operator, Primitive
from fimine.native.locks import fork_safe_lock

F = TypeVar("F", bound=Callable[..., Any])

_loading = fork_safe_lock()


class Entry(Kernel):
    """A kernel that Python calls."""

    def __init__(self, function: Any, notice: str | None, gil: bool) -> None:
        super().__init__(function)
        self._notice, self._gil = notice, gil
        self._loaded: dict[calling.Signature, Callable[[list[Any]], Any]] = {}

    def __call__(self, *arguments: Any) -> Any:
        signature, numbers = calling.flatten(arguments)
        return (self._loaded.get(signature) or self.load(signature))(numbers)

    @property
    def signature(self) -> calling.Signature | None:
        """The types of the parameters, if the annotations give them all."""
        return calling.declared_signature(self.function)

    def load(self, signature: calling.Signature) -> Callable[[list[Any]], Any]:
        """Load the code for arguments of these types, compiling it if necessary."""
        with _loading:
            if signature not in self._loaded:
                if self.signature not in (None, signature):
                    raise TypeError(f"{self.__name__} takes {self.signature}, not {signature}")
                address = loader.load(self, signature, self._notice)
                self._loaded[signature] = calling.bind(address, signature, self._gil)
        return self._loaded[signature]


def entry(notice: str | None = None, gil: bool = False) -> Callable[[F], F]:
    """Compile a function that Python calls, and cache it on disk.

    Annotate each parameter as `int`, `bool`, `float`, a struct or an array such as
    `NDArray[np.int32]`, which must be contiguous and have one dimension. Calls are then checked,
    and `fimibench compile` can compile the function ahead of time.

    The function releases the GIL, unless `gil` is true. If `notice` is given, the user is told
    under that name that the function is being compiled.
    """

    def decorate(function: F) -> F:
        return cast(F, Entry(function, notice, gil))

    return decorate


def entries_of(module: ModuleType) -> list[Entry]:
    """The entries that a module defines."""
    entries = (value for value in vars(module).values() if isinstance(value, Entry))
    return [entry for entry in entries if entry.function.__module__ == module.__name__]


def kernel(function: F) -> F:
    """Compile a function that only compiled code may call. It may call itself."""
    return cast(F, Kernel(function))


def inlined(function: F) -> F:
    """Compile a kernel that is always inlined, and so is specialised for constant arguments."""
    return cast(F, Kernel(function, inline=True))


def primitive(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make `emit(builder, *values)` callable from kernels as `emit(*values)`; see `Primitive`."""
    return lambda emit: Primitive(emit, result)


def define(
    operator: Callable[..., Any], operands: tuple[type, ...], result: Any, emit: Callable[..., Any]
) -> None:
    """Define one of Python's operators in kernels, for operands of these classes."""
    NEW_OPERATORS.append(Operator(operator, operands, Primitive(emit, result)))


class _LateModule:
    """Stands for `fimine.native.llvm`, which is imported only when a primitive is compiled."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # as asked for by tools that inspect a module's globals
            raise AttributeError(name)
        return getattr(import_module("fimine.native.llvm"), name)


llvm: Any = _LateModule()
