"""Sums that round only once."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arrays import Array, checked_dtype, dense, is_array, readable
from ._values import EXACT_INTEGERS, exact_array, mask_of, number_in, widened

# By whether they are complex, and then whether they are single.
_DTYPES = ((np.float64, np.float32), (np.complex128, np.complex64))


class _Terms:
    """Terms as they were given: an array of one of the four dtypes, or else numbers of any size."""

    def __init__(self, call: str, given: ArrayLike) -> None:
        if not hasattr(given, "__array__") and is_array(given):
            given = readable(call, "a term", given)
        values, self.mask = mask_of(call, "a term", given)
        self.array = exact_array(values)
        # Python's own numbers suit a sum of any precision.
        self.dtype = self.array.dtype if isinstance(given, np.ndarray) else None
        if self.dtype is not None or self.array.dtype.char in "gGSUVMm":
            checked_dtype(call, self.array.dtype, "fc")
        elif self.array.dtype.kind in "iu" and (abs(self.array.astype(float)) >= EXACT_INTEGERS).any():
            self.array = self.array.astype(object)
        elif self.array.dtype.kind != "O" and not (
            self.array.dtype.char in "fdFD" and self.array.dtype.isnative
        ):
            self.array = widened(self.array.astype(self.array.dtype.newbyteorder("=")))
        # The dtype that a sum of just these terms has, if they have one of their own.
        self.own = self.array.dtype if hasattr(given, "dtype") and given.dtype == self.array.dtype else None
        self.is_complex = self.array.dtype.kind == "c" or (
            self.array.dtype.kind == "O"
            and any(isinstance(x, complex | np.complexfloating) for x in self.array.flat)
        )


def _addends(call: str, number: Any) -> list[complex]:
    """Numbers of 53 bits and of one sign, whose sum is `number`."""
    if isinstance(number, np.generic | np.ndarray):
        number = number_in(number)
    if isinstance(number, float | complex):
        return [number]
    if not isinstance(number, int):
        raise TypeError(
            f"{call}: a term is of type {type(number).__name__}; give ints, floats or complex numbers"
        )
    rest = abs(number)
    if rest.bit_length() > 1024:
        raise OverflowError(
            f"{call}: a term has {rest.bit_length()} bits, which is beyond float64; scale the terms"
        )
    parts: list[complex] = []
    while rest or not parts:
        shift = max(rest.bit_length() - 53, 0)
        parts.append(math.ldexp(rest >> shift, shift) * (-1 if number < 0 else 1))
        rest &= (1 << shift) - 1
    return parts


def _kept(array: Array, *masks: Array | None) -> Array:
    given = [mask for mask in masks if mask is not None]
    return array[~np.logical_or.reduce(given)] if given else array


def _add(call: str, total: _core.ExactSum, terms: _Terms) -> None:
    array = _kept(terms.array, terms.mask)
    if array.dtype.kind == "O":
        array = np.array([part for number in array.flat for part in _addends(call, number)])
    total.add(dense(call, "a term", array))


def _add_dot(call: str, total: _core.ExactSum, a: _Terms, b: _Terms) -> None:
    if a.array.shape != b.array.shape:
        raise ValueError(
            f"{call}: the shapes are {a.array.shape} and {b.array.shape}; give arrays of one shape"
        )
    left, right = _kept(a.array, a.mask, b.mask), _kept(b.array, a.mask, b.mask)
    if "O" in (left.dtype.kind, right.dtype.kind):
        pairs = [
            (x, y)
            for one, other in zip(left.flat, right.flat, strict=True)
            for x in _addends(call, one)
            for y in _addends(call, other)
        ]
        left, right = np.reshape(pairs, (-1, 2)).T
    elif left.dtype != right.dtype:
        dtype = _DTYPES[a.is_complex or b.is_complex][0]
        left, right = widened(left).astype(dtype), widened(right).astype(dtype)
    total.add_dot(dense(call, "a", left), dense(call, "b", right))


def _rounded(total: _core.ExactSum, dtype: DTypeLike) -> Any:
    result = np.empty((), dtype)
    total.round(result)
    return number_in(result)


class ExactSum:
    """A sum that rounds only when it is read, so that the order of its terms changes no bit.

    `Comm.exact_sum` adds up those of all ranks. `+=` takes what `add` does. Arrays must have the sum's dtype.
    Python's numbers and lists of them count with all their bits, and masked elements do not count.
    """

    __slots__ = ("_core", "_dtype")

    def __init__(self, dtype: DTypeLike = np.float64) -> None:
        self._core, self._dtype = _core.ExactSum(), checked_dtype("ExactSum", dtype, "fc")

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the terms, and the one to which the sum is rounded."""
        return self._dtype

    @property
    def value(self) -> Any:
        """This rank's sum, rounded to nearest with ties to even."""
        return _rounded(self._core, self._dtype)

    def add(self, terms: "ArrayLike | ExactSum") -> None:
        """Adds a number, every element of an array, or another sum."""
        if isinstance(terms, float):  # quickly, for a loop over terms
            self._core.add(np.array(terms))
        elif isinstance(terms, ExactSum):
            self._check(terms.dtype)
            self._core.add_sum(terms._core)
        else:
            _add("ExactSum", self._core, self._terms(terms))

    def add_dot(self, a: ArrayLike, b: ArrayLike) -> None:
        """Adds the products of two arrays of one shape, unrounded. If they are complex, `a` is conjugated."""
        _add_dot("ExactSum", self._core, self._terms(a), self._terms(b))

    def __iadd__(self, terms: "ArrayLike | ExactSum") -> "ExactSum":
        self.add(terms)
        return self

    def __repr__(self) -> str:
        return f"<haloport.ExactSum of {self._dtype}: {self.value}>"

    def _check(self, dtype: np.dtype[Any]) -> None:
        if dtype != self._dtype:
            raise TypeError(
                f"ExactSum: the terms have the dtype {dtype}, but the sum {self._dtype}; give one dtype"
            )

    def _terms(self, given: ArrayLike) -> _Terms:
        terms = _Terms("ExactSum", given)
        if terms.dtype is not None:
            self._check(terms.dtype)
        elif terms.is_complex and self._dtype.kind != "c":
            self._check(np.dtype(np.complex128))
        return terms


def over_ranks(comm: _core.Comm, call: str, *factors: Any) -> Any:
    """The sum of terms or of products, in the dtype to which all ranks' arrays promote. Collective."""
    with _core.Collective(comm, call):
        if len(factors) == 1 and isinstance(factors[0], ExactSum):
            local, dtypes, is_complex = factors[0]._core, [factors[0].dtype], factors[0].dtype.kind == "c"
        else:
            local, terms = _core.ExactSum(), [_Terms(call, factor) for factor in factors]
            if len(terms) == 1:
                _add(call, local, terms[0])
            else:
                _add_dot(call, local, *terms)
            dtypes = [each.own for each in terms if each.own is not None]
            is_complex = any(each.is_complex for each in terms)
        singles = sum(dtype.char in "fF" for dtype in dtypes)
        total, (complexes, singles, doubles) = local.total(
            comm, [int(is_complex), singles, len(dtypes) - singles]
        )
    return _rounded(total, _DTYPES[complexes > 0][singles > 0 and doubles == 0])
