"""Lazy compilation: one plain function on arrays, run by Python for small inputs and by Numba for large.

A kernel allocates nothing: it reads and fills the arrays that it is given. The plain functions that it
calls are compiled with it. Uncompiled, it sees each array as a `memoryview`, whose items are Python
integers, so `uint8` arithmetic widens as it does in Numba.

A `Vectorized` kernel is quick uncompiled too, as its loops over `each` are then single steps of NumPy.
"""

import hashlib
import os
import pickle
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType
from typing import Any, ClassVar

import numpy as np

from byname.errors import BynameError
from byname.files import cache_folder

# What a kernel indexes: a NumPy array when compiled, a memoryview of it when not.
Array = Any

# Importing Numba and loading a cached kernel takes about this long, so less work runs uncompiled.
LOAD_SECONDS = 0.5
# A job whose `Vectorized` kernels have run for this long is likely to go on for long enough to repay that.
VECTORIZED_SECONDS = 1.0
# The same where another kernel has loaded Numba already, which is most of the cost.
ONCE_LOADED_SECONDS = 0.3

# An index under this mask cannot count from the end, which spares compiled code a test at each use.
NOT_NEGATIVE = (1 << 62) - 1

# Without Numba's runtime, passing an array to a helper costs no reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
# Numba has no wheels for Intel Macs on the later Pythons, so it is not installed there.
_HAS_NUMBA = find_spec("numba") is not None
_LOCK = threading.Lock()


def count_bits(bits: int) -> int:
    """How many bits of a non-negative integer are set; one instruction in a compiled kernel."""
    return bits.bit_count()


def as_places(ids: Array) -> Array:
    """Numbers of any type as the one type of array that kernels are compiled for."""
    places = np.ascontiguousarray(ids, np.intp)
    return places if places.flags.writeable else places.copy()


def each(count: int) -> Iterable[Any]:
    """The places up to `count` in a `Vectorized` kernel: one by one when compiled, or else all as one slice."""
    return (slice(count),)


def take(table: Array, place: Array) -> Array:
    """`table[place]` in a `Vectorized` kernel, for places that are not negative."""
    return table.take(place, mode="wrap")


def choose(condition: Array, one: Array, other: Array) -> Array:
    """`np.where` in a `Vectorized` kernel."""
    return np.where(condition, one, other)


def largest(values: Array) -> Array:
    """`np.max` in a `Vectorized` kernel."""
    return values.max()


def bit_counts(bits: Array) -> Array:
    """`count_bits` in a `Vectorized` kernel."""
    return np.bitwise_count(bits)


# What stands for these functions in compiled code.
_COMPILED_AS: dict[Any, Callable[..., Any]] = {
    each: lambda count: lambda count: range(count),
    take: lambda table, place: lambda table, place: table[place & NOT_NEGATIVE],
    largest: lambda values: lambda values: max(values),
    choose: lambda condition, one, other: lambda condition, one, other: one if condition else other,
}


def _is_chosen(*, repays: bool) -> bool:
    """Whether to compile, given whether that would repay."""
    match (os.environ.get("BYNAME_COMPILE") or "auto") if _HAS_NUMBA else "never":
        case "auto":
            return repays
        case "always":
            return True
        case "never":
            return False
        case other:
            raise BynameError(f'BYNAME_COMPILE: "{other}" is no setting. Use auto, always or never.')


class Kernel:
    """A decorator for a function that may run compiled. Callers ask `repays`, and pass on the answer."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._dispatcher: Any = None
        self._seconds_asked = 0.0

    def repays(self, seconds: float) -> bool:
        """Whether to compile for a job that would take about `seconds` otherwise. Small jobs add up."""
        self._seconds_asked += seconds
        return _is_chosen(repays=self._dispatcher is not None or self._seconds_asked > LOAD_SECONDS)

    def __call__(self, *arguments: Any, compiled: bool) -> Any:
        if not compiled:
            return self.bound(*arguments, compiled=False)()
        with _LOCK:
            if self._dispatcher is None:
                self._dispatcher = _compile(self._function, _cache_folder(self._function))
        try:
            return self._dispatcher(*arguments)
        except (OSError, EOFError, pickle.UnpicklingError):
            # The cache is damaged or its disk is full: drop it, and do without in this process.
            with _LOCK:
                if folder := _cache_folder(self._function):
                    shutil.rmtree(folder, ignore_errors=True)
                self._dispatcher = _compile(self._function, None)
            return self._dispatcher(*arguments)

    def bound(self, *arguments: Any, compiled: bool) -> Callable[[], Any]:
        """For many short runs on the same arrays. If `compiled`, it is run once now, and the types are then known."""
        if not compiled:
            return partial(self._function, *(a.data if isinstance(a, np.ndarray) else a for a in arguments))
        self(*arguments, compiled=True)
        types = tuple(map(self._dispatcher.typeof_pyval, arguments))
        return partial(self._dispatcher.get_overload(types), *arguments)


class Vectorized:
    """A decorator for a kernel that NumPy runs well. All of them are compiled once they have run long enough.

    Its results must be the same either way, so it keeps to whole numbers and to exact steps on others.
    """

    _seconds_run: ClassVar[float] = 0.0

    def __init__(self, function: Callable[..., None]) -> None:
        self._function, self._kernel = function, Kernel(function)

    @staticmethod
    def are_compiled() -> bool:
        enough = ONCE_LOADED_SECONDS if "numba" in sys.modules else VECTORIZED_SECONDS
        return _is_chosen(repays=Vectorized._seconds_run > enough)

    def __call__(self, *arguments: Any) -> None:
        if self.are_compiled():
            self._kernel(*arguments, compiled=True)
        else:
            start = time.thread_time()
            self._function(*arguments)
            Vectorized._seconds_run += time.thread_time() - start


def _compile(function: Callable[..., Any], folder: Path | None) -> Any:
    import numba

    for value in _globals_of(function).values():
        if isinstance(value, FunctionType):
            _register(value)
    # Numba reads its setting as the dispatcher is made; the program's own kernels keep their folder.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
    try:
        return numba.njit(cache=folder is not None, nogil=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual


@cache
def _register(helper: FunctionType) -> None:
    """Let compiled code call a plain function."""
    from numba import extending, int64

    if helper in (count_bits, bit_counts):

        def lower(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.ctpop(arguments[0])

        instruction = extending.intrinsic(lambda _typing, bits: (int64(int64), lower))
        extending.overload(helper)(lambda bits: lambda bits: instruction(bits))
    elif helper in _COMPILED_AS:
        extending.overload(helper, jit_options={"forceinline": True, **_OPTIONS})(_COMPILED_AS[helper])
    else:
        extending.register_jitable(forceinline=True, **_OPTIONS)(helper)


def _globals_of(function: Callable[..., Any]) -> dict[str, object]:
    """The helpers and constants that a function uses, directly or through its helpers."""
    found: dict[str, object] = {}
    for name in function.__code__.co_names:
        if name in function.__globals__:
            value = found[f"{function.__module__}.{name}"] = function.__globals__[name]
            if isinstance(value, FunctionType) and value is not function:
                found |= _globals_of(value)
    return found


def _cache_folder(function: Callable[..., Any]) -> Path | None:
    """Where this version of the kernel is kept between runs; None if that place cannot be written.

    Numba notices changes to the kernel's own file only, so the folder's name covers its helpers and
    constants too.
    """
    digest = hashlib.sha256()
    root = cache_folder()
    try:
        for value in (Kernel.__call__, function, *_globals_of(function).values()):
            if isinstance(value, FunctionType):
                digest.update(Path(value.__code__.co_filename).read_bytes())
            else:
                digest.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
        folder = Path(root) / "kernels" / f"{function.__name__}-{digest.hexdigest()[:12]}"
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
