"""Checks of NumPy arrays, and the copies that those need which the library cannot use as they lie."""

import contextlib
import inspect
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core

Array: TypeAlias = NDArray[Any]


class WithDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class WithArrayInterface(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


AnyArray: TypeAlias = Array | WithDLPack | WithArrayInterface
_HOST_MEMORY = (1, 3, 11)  # DLPack's numbers for plain memory, and for what CUDA or ROCm has pinned

_KINDS = {
    "biufc": "bool, integers, float32, float64, complex64 or complex128",
    "iufc": "integers, float32, float64, complex64 or complex128",
    "iuf": "integers, float32 or float64, which can be compared",
    "fc": "float32, float64, complex64 or complex128",
}
# NumPy takes longer to name a dtype than ranks take to add a few numbers.
NAMES = {np.dtype(code): np.dtype(code).name for code in "?fdFDbhilqBHILQ"}


def checked_dtype(call: str, dtype: DTypeLike | None, kinds: str = "biufc") -> np.dtype[Any]:
    dtype = np.dtype(dtype)
    if not dtype.isnative:
        raise TypeError(
            f"{call}: the dtype {dtype} is not in this machine's byte order; "
            "convert it with array.astype(array.dtype.newbyteorder('='))"
        )
    if dtype not in NAMES or dtype.kind not in kinds:
        raise TypeError(f"{call}: the dtype is {dtype}; give {_KINDS[kinds]}")
    return dtype


def describe(array: Array) -> str:
    """What ranks compare, of an array whose dtype has been checked."""
    return f"{NAMES[array.dtype]} of the shape {array.shape}"


def check_plain(call: str, name: str, array: Array) -> None:
    """Raises if a subclass stands for more than its elements."""
    kind = type(array)
    if kind is np.ndarray:
        return
    if kind.__array_ufunc__ is not np.ndarray.__array_ufunc__:
        raise TypeError(
            f"{call}: {name} is of type {kind.__name__}, which has its own arithmetic, such as units; give "
            "its plain values, numpy.asarray(array)"
        )
    if np.ma.is_masked(array):
        raise TypeError(
            f"{call}: {name} has masked elements, which hold no values; give its filled(value) with a value "
            "for them"
        )


def _interface_of(thing: Any) -> dict[str, Any] | None:
    # Not by getattr, which some classes answer for every name.
    has_one = inspect.getattr_static(thing, "__array_interface__", None) is not None
    return dict(thing.__array_interface__) if has_one and not isinstance(thing, type) else None


def is_array(thing: object) -> bool:
    if isinstance(thing, np.ndarray | float | int | np.generic):
        return isinstance(thing, np.ndarray)
    return hasattr(type(thing), "__dlpack__") or _interface_of(thing) is not None


def readable(call: str, name: str, array: Any) -> Array:
    """The array, or NumPy's view of another library's."""
    if isinstance(array, np.ndarray):
        check_plain(call, name, array)
        return array
    if not is_array(array):
        raise TypeError(
            f"{call}: {name} is of type {type(array).__name__}; give a NumPy array, or one with DLPack or "
            "__array_interface__"
        )
    if (interface := _interface_of(array)) is not None:
        if interface.get("mask") is not None:
            raise TypeError(f"{call}: {name} has a mask, which would not count; give an array without one")
        return np.asarray(array)
    if (device := array.__dlpack_device__())[0] not in _HOST_MEMORY:
        raise TypeError(f"{call}: {name} lies on the DLPack device {device}; give an array in host memory")
    # Unlike older versions of DLPack, a buffer tells whether it may be written.
    with contextlib.suppress(TypeError, BufferError):
        return np.asarray(memoryview(array))
    with contextlib.suppress(TypeError):
        if isinstance(view := _core.from_dlpack(array), np.ndarray):
            return view
    raise TypeError(
        f"{call}: {name} is a {type(array).__name__} that NumPy cannot view; convert it to plain numbers"
    )


def aligned(call: str, name: str, given: object) -> Array:
    """An array that the library can read as it is."""
    array = readable(call, name, given)
    checked_dtype(call, array.dtype)
    if not array.flags.aligned or any(
        stride % array.itemsize and extent > 1
        for stride, extent in zip(array.strides, array.shape, strict=True)
    ):
        raise ValueError(f"{call}: {name} is not aligned to its {array.dtype} elements; give its copy()")
    return array


def in_place(call: str, name: str, given: object) -> Array:
    """An array that the library can write to as it is."""
    array = aligned(call, name, given)
    if not array.flags.writeable:
        raise ValueError(f"{call}: {name} is read-only; give a writable array, such as its copy()")
    return array


def storage(call: str, array: object) -> Array:
    """The array of a field or a matrix, whose elements may be masked at any later time."""
    if type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray):
        raise TypeError(
            f"{call}: the array is a masked array, whose mask would not count; give its data, or its "
            "filled(value)"
        )
    return aligned(call, "the array", array)


def output(call: str, name: str, array: object) -> Array:
    """An array for a result, in which each element has memory of its own."""
    array = in_place(call, name, array)
    if array.flags.forc:
        return array
    inside = array.itemsize
    for stride, extent in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if extent > 1 and stride < inside:
            raise ValueError(
                f"{call}: {name} has the strides {array.strides}, so its elements overlap; give its copy()"
            )
        inside += stride * (extent - 1)
    return array


def dense(call: str, name: str, array: object) -> Array:
    """An array to read, with its elements in the order of C. Only one that is not is copied."""
    array = readable(call, name, array)
    return array if array.flags.c_contiguous and array.flags.aligned else array.copy()


def check_like(call: str, name: str, array: Array, like: Array, any_shape: bool = False) -> None:
    if array.dtype != like.dtype:
        raise TypeError(f"{call}: {name} has the dtype {array.dtype}, but needs {like.dtype}")
    if array.shape != like.shape and not any_shape:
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
