"""The arrays of one call on particles: as the caller gives them, and as the private module takes them."""

import functools
import math
import zlib
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ._arrays import NAMES, AnyArray, Array, readable
from ._device import device_array

Positions: TypeAlias = AnyArray | Sequence[AnyArray] | str | Sequence[str]
Rows: TypeAlias = tuple[Array, int]


@functools.cache
def _layout(dtype: np.dtype[Any]) -> int:
    """0 for numbers. Any other entry travels as bytes, and this tells ranks apart whose dtypes differ."""
    return 0 if dtype in NAMES and dtype.kind != "b" else 1 + zlib.crc32(str(dtype.descr).encode())


def checked(call: str, given: object) -> Array:
    if type(given) is not np.ndarray and device_array(call, given) is not None:
        raise TypeError(f"{call}: an array lies on a GPU; particles need arrays in host memory")
    array = readable(call, "an array", given)
    if array.dtype.hasobject:
        raise TypeError(f"{call}: an array has the dtype {array.dtype}, which holds objects; give plain data")
    if array.ndim == 0 or array.itemsize == 0 or 0 in array.shape[1:]:
        raise ValueError(f"{call}: an array has the shape {array.shape}; give an entry for each particle")
    return array


def is_dense(array: Array) -> bool:
    return array.flags.c_contiguous and array.flags.aligned


def rows_of(array: Array) -> Rows:
    """A view, unless the array is not dense."""
    rows = (array if is_dense(array) else array.copy()).reshape(len(array), math.prod(array.shape[1:]))
    layout = _layout(array.dtype)
    return rows.view(np.uint8) if layout else rows, layout


class Listed:
    """`arrays` has the `positions` arrays of positions, if the call has any, and then the others."""

    def __init__(self, call: str, positions: Positions | None, others: Sequence[object]) -> None:
        self._is_list = isinstance(positions, list | tuple)
        given: list[Any] = list(positions) if isinstance(positions, list | tuple) else [positions]
        given = [] if positions is None else given
        rest = [checked(call, each) for each in others]
        self._members = [each for each in given if isinstance(each, str)]
        if self._members:
            known = (rest[0].dtype.names if rest else None) or ()
            if not all(isinstance(each, str) and each in known for each in given):
                raise ValueError(
                    f"{call}: the positions are {positions!r}, but the next array has the members {known}"
                )
            given = [rest[0][name].copy() for name in self._members]
        self.positions = len(given)
        self.arrays = [checked(call, each) for each in given] + rest
        if positions is not None and not given:
            raise ValueError(f"{call}: the list of positions is empty; give an array for each axis")
        for other in () if self._members else rest:
            if other.dtype.names and any(
                np.may_share_memory(other, x) for x in self.arrays[: self.positions]
            ):
                raise ValueError(
                    f"{call}: the positions are a member of a record array; give that member's name instead"
                )
        self.rows = [rows_of(array) for array in self.arrays]

    def with_length(self, length: int) -> list[Array]:
        return [np.empty_like(array, order="C", shape=(length, *array.shape[1:])) for array in self.arrays]

    def as_given(self, arrays: list[Array]) -> Any:
        """In the form of the call's arguments. One array is returned bare."""
        positions, rest = arrays[: self.positions], arrays[self.positions :]
        for name, values in zip(self._members, positions, strict=False):
            rest[0][name] = values
        results = rest if self._members else [tuple(positions), *rest] if self._is_list else arrays
        return results[0] if len(results) == 1 else tuple(results)
