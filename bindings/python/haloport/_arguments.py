"""Checks of arguments, and their translation for the private module."""

import operator
from collections.abc import Iterable
from typing import Any, Generic, Literal, SupportsIndex, TypeAlias, TypeVar, get_args

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._core import Error

Array: TypeAlias = NDArray[Any]
Index: TypeAlias = tuple[int, ...]
PerAxis: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

# Each in the order of its enum in C++.
Order: TypeAlias = Literal["row_major", "column_major"]
Side: TypeAlias = Literal["low", "high"]
Route: TypeAlias = Literal["self", "shared_memory", "mpi"]
Traffic: TypeAlias = Literal["halo", "transpose"]
Reduction: TypeAlias = Literal["sum", "min", "max"]

ROUTES: tuple[Route, ...] = get_args(Route)
SIDES: tuple[Side, ...] = get_args(Side)
MAX_AXES = 8

# In the order of haloport_type, which leaves 0 free.
_CODES = ("?", "f4", "f8", "c8", "c16", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8")
_TYPES = {np.dtype(code): number for number, code in enumerate(_CODES)}
_KINDS = {
    "biufc": "bool, integers, float32, float64, complex64 or complex128",
    "iufc": "integers, float32, float64, complex64 or complex128",
    "iuf": "integers, float32 or float64, which can be compared",
    "fc": "float32, float64, complex64 or complex128",
}

T = TypeVar("T")


class Handle(Generic[T]):
    """An object that is empty, and false, on the ranks that its making left out."""

    __slots__ = ("_held", "__weakref__")
    _held: T | None

    @property
    def _core(self) -> T:
        if self._held is None:
            name = type(self).__name__
            raise Error(f"this {name} is empty, since this rank was left out of it; test it with `if` first")
        return self._held

    def __bool__(self) -> bool:
        return self._held is not None


def expect(call: str, name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{call}: {name} is of type {type(value).__name__}; give a haloport.{kind.__name__}")
    return value


def choice(name: str, value: str, options: object) -> int:
    words = get_args(options)
    if value not in words:
        raise ValueError(f"{name} is {value!r}; give one of {', '.join(map(repr, words))}")
    return words.index(value)


def integer(name: str, value: Any) -> int:
    try:
        number = int(value) if isinstance(value, np.bool_) else operator.index(value)
    except TypeError:
        raise TypeError(f"{name} has {value!r}, of type {type(value).__name__}; give integers") from None
    if not -(2**63) <= number < 2**63:
        raise OverflowError(f"{name} has {number}, which does not fit 64 bits")
    return number


def integers(name: str, values: PerAxis) -> Index:
    if isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0:
        return tuple(integer(name, value) for value in values)
    return (integer(name, values),)


def per_axis(name: str, values: PerAxis | None) -> int | Index:
    """A bare value stays one, and None is the empty list that means the default."""
    if values is None:
        return ()
    if not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        return integer(name, values)
    entries = integers(name, values)
    if len(entries) > MAX_AXES:
        raise ValueError(f"{name} has {len(entries)} entries; a grid has at most {MAX_AXES} axes")
    return entries


def type_of(call: str, dtype: DTypeLike, kinds: str = "biufc") -> int:
    dtype = np.dtype(dtype)
    if not dtype.isnative:
        raise TypeError(
            f"{call}: the dtype {dtype} is not in this machine's byte order; "
            "convert it with array.astype(array.dtype.newbyteorder('='))"
        )
    if dtype not in _TYPES or dtype.kind not in kinds:
        raise TypeError(f"{call}: the dtype is {dtype}; give {_KINDS[kinds]}")
    return _TYPES[dtype]


def type_to_move(call: str, dtype: DTypeLike) -> int:
    """The C API has no bool."""
    return type_of(call, dtype) or _TYPES[np.dtype(np.uint8)]


def in_place(call: str, name: str, array: object) -> Array:
    """An array that the library can write to as it is."""
    if not isinstance(array, np.ndarray):
        raise TypeError(
            f"{call}: {name} is of type {type(array).__name__}; give a NumPy array, to write to in place"
        )
    type_of(call, array.dtype)
    if not array.flags.writeable:
        raise ValueError(f"{call}: {name} is read-only; give a writable array, such as its copy()")
    if not array.flags.aligned or any(
        stride % array.itemsize and extent > 1
        for stride, extent in zip(array.strides, array.shape, strict=True)
    ):
        raise ValueError(f"{call}: {name} is not aligned to its {array.dtype} elements; give its copy()")
    return array


def dense(call: str, name: str, array: object) -> Array:
    """An array to read, with its elements in the order of C. Only one that is not is copied."""
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{call}: {name} is of type {type(array).__name__}; give a NumPy array")
    return array if array.flags.c_contiguous and array.flags.aligned else array.copy()


def check_like(call: str, name: str, array: Array, like: Array) -> None:
    if array.dtype != like.dtype:
        raise TypeError(f"{call}: {name} has the dtype {array.dtype}, but needs {like.dtype}")
    if array.shape != like.shape:
        raise ValueError(f"{call}: {name} has the shape {array.shape}, but needs {like.shape}")


def target_for(out: Array, data: Array | None = None) -> Array:
    """Where the library writes for `out`. Ranks may store it differently, so C's order is what travels."""
    if not out.flags.c_contiguous:
        return out.copy()
    overlaps = data is not None and data is not out and np.may_share_memory(data, out)
    return out.copy() if overlaps else out


def deliver(written: Array, out: Array) -> Array:
    if written is not out:
        out[...] = written
    return out
