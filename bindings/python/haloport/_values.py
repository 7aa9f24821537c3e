"""Numbers, lists and other array-likes as arrays, without the losses that NumPy's own conversions allow."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arrays import Array, check_plain, is_array, readable

# A float64 holds every integer below this.
EXACT_INTEGERS = 2**53


def widened(array: Array) -> Array:
    """In float64 or complex128. A cast loses subnormal numbers once a -ffast-math library is loaded."""
    wide = array.astype(np.complex128 if array.dtype.kind == "c" else np.float64, order="C")
    if array.dtype in (np.float32, np.complex64):
        bits = array.ravel().view(np.uint32)
        tiny = bits & 0x7F800000 == 0
        wide.reshape(-1).view(np.float64)[tiny] = (bits[tiny] & 0x7FFFFF) * np.where(
            bits[tiny] >> 31, -(2.0**-149), 2.0**-149
        )
    return wide


def number_in(value: Array | np.generic) -> Any:
    """The Python number that a NumPy scalar or an array of one element holds."""
    number = value.item()
    if value.dtype.char in "fF" and (not number.real or (value.dtype.char == "F" and not number.imag)):
        return widened(np.asarray(value)).item()
    return number


def _has_arrays(values: Sequence[Any]) -> bool:
    return not all(issubclass(kind, int | float | complex | np.generic) for kind in set(map(type, values)))


def mask_of(call: str, name: str, values: Any) -> tuple[Any, Any]:
    """The values without masks, and what they mask, if anything. NumPy would drop the masks within a list."""
    if isinstance(values, Sequence) and not isinstance(values, str | memoryview):
        if not _has_arrays(values):
            return values, None
        parts = [mask_of(call, name, entry) for entry in values]
        plain = [entry for entry, _ in parts]
        if all(mask is None for _, mask in parts):
            return plain, None
        return plain, np.array(
            [np.zeros(np.shape(entry), bool) if mask is None else mask for entry, mask in parts]
        )
    if not hasattr(values, "__array__") and is_array(values):
        return readable(call, name, values), None
    if isinstance(values, np.generic) or not hasattr(values, "__array__"):
        return values, None
    array = np.asanyarray(values)
    if type(array) is np.ndarray:
        return array, None
    if not isinstance(array, np.ma.MaskedArray):
        check_plain(call, name, array)
        return np.asarray(array), None
    check_plain(call, name, array.data)
    return np.asarray(array), np.ma.getmaskarray(array) if np.ma.is_masked(array) else None


def unmasked(call: str, name: str, values: Any) -> Any:
    values, mask = mask_of(call, name, values)
    if mask is not None:
        raise TypeError(
            f"{call}: {name} has masked elements, which hold no values; give its filled(value) with a value "
            "for them"
        )
    return values


def exact_array(values: Any) -> Array:
    """An array with the same values. It holds objects where NumPy would round an integer to a float."""
    array = np.asarray(values)
    if isinstance(values, np.ndarray | np.generic | float | complex) or array.dtype.kind not in "fc":
        return array
    return np.array(values, object) if (abs(array.real) >= np.float64(EXACT_INTEGERS)).any() else array


def converted(call: str, name: str, values: Any, dtype: np.dtype[Any]) -> Array:
    """The values in `dtype`. Floating-point numbers are rounded, and all else must fit exactly."""
    if type(values) is np.ndarray and values.dtype == dtype:
        return values
    if type(values) in (int, float) and dtype.kind in "fc" and abs(values) < 1e38:  # which float32 holds too
        return np.array(values, dtype)
    given = exact_array(unmasked(call, name, values))
    if dtype.kind == "b":
        return given.astype(dtype)
    if given.dtype.kind not in "biufcO":
        raise TypeError(f"{call}: {name} has the dtype {given.dtype}; give numbers")
    if given.dtype.kind == "O" and dtype.kind not in "iu":
        given = given.astype(np.complex128)
    real = given.real if given.dtype.kind == "c" and dtype.kind != "c" else given
    fits = real is given or given.imag == 0
    if dtype.kind in "iu":
        fits = fits & _is_integer_of(real, np.iinfo(dtype))
    if np.all(fits):
        with np.errstate(over="ignore", under="ignore"):
            result: Array = real.astype(dtype, copy=False)
        if dtype.kind in "iu" or np.can_cast(real.dtype, dtype):
            return result
        fits = np.isfinite(result) | ~np.isfinite(real)
        if np.all(fits):
            return result
    raise ValueError(
        f"{call}: {name} has {given[~np.asarray(fits, bool)][0]}, which {dtype} cannot hold; convert it "
        "yourself, or use another dtype"
    )


def _is_integer_of(values: Array, limits: "np.iinfo[Any]") -> Any:
    low, high = int(limits.min), int(limits.max)
    if values.dtype.kind in "iu":
        own = np.iinfo(values.dtype)
        return (values >= max(low, own.min)) & (values <= min(high, own.max))
    if values.dtype.kind == "f":
        values = values.astype(np.promote_types(values.dtype, np.float64), copy=False)
        return (values >= float(low)) & (values < float(high + 1)) & (values == np.trunc(values))
    if values.dtype.kind == "b":
        return True
    return np.reshape([low <= value <= high and value == int(value) for value in values.flat], values.shape)
