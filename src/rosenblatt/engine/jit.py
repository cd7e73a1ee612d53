"""How kernels are compiled and cached."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they go without reference counting, which costs a third of the loop.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INLINED = {**_OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}

# Numba's cache notices edits only in a kernel's own file, so names carry a stamp of them all.
_STAMP = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def kernel(function: Function) -> Function:
    """Compile an entry point on first use, for the types that it is given."""
    function.__qualname__ += f"_{_STAMP:08x}"
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(nogil=True, **_OPTIONS)(function)


def inline(function: Function) -> Function:
    """Mark a function that only kernels call."""
    return register_jitable(**_INLINED)(function)


def by_storage(dense: Function, sparse: Function) -> Function:
    """One name for two functions, chosen when compiling by the type of the first argument."""

    def chosen(*arguments: Any) -> Any:
        raise TypeError("Only a kernel can call this.")

    @overload(chosen, jit_options=_INLINED, strict=False)
    def choose(*arguments: Any) -> Function:
        return dense if isinstance(arguments[0], numba.types.Array) else sparse

    return chosen  # type: ignore[return-value]


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once, if anything has to be compiled rather than loaded from the cache."""

    class Listener(event.Listener):
        told = False

        def on_start(self, _: Any) -> None:
            if not self.told:
                self.told = True
                notify()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
