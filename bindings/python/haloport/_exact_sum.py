"""Sums that round only once."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import Array, dense, type_of
from ._numbers import MAX


class ExactSum:
    """A sum that rounds only when it is read, so that the order of its terms changes no bit.

    `Comm.exact_sum` adds up those of all ranks. `+=` takes what `add` does.
    """

    __slots__ = ("_core", "_dtype")

    def __init__(self, dtype: DTypeLike = np.float64) -> None:
        self._core = _core.ExactSum(type_of("ExactSum", dtype, "fc"))
        self._dtype = np.dtype(dtype)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the terms, and the one to which the sum is rounded."""
        return self._dtype

    @property
    def value(self) -> Any:
        """This rank's sum, rounded to nearest with ties to even."""
        result = np.empty((), self._dtype)
        self._core.value(result)
        return result.item()

    def add(self, terms: "ArrayLike | ExactSum") -> None:
        """Adds a number, every element of an array, or another sum."""
        if isinstance(terms, ExactSum):
            self._check(terms.dtype)
            self._core.add_sum(terms._core)
        else:
            self._core.add(self._terms(terms))

    def add_dot(self, a: ArrayLike, b: ArrayLike) -> None:
        """Adds the products of two arrays of one shape, unrounded. If they are complex, `a` is conjugated."""
        left, right = self._terms(a), self._terms(b)
        if left.shape != right.shape:
            raise ValueError(
                f"exact_dot: the shapes are {left.shape} and {right.shape}; give arrays of one shape"
            )
        self._core.add_dot(left, right)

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

    def _terms(self, terms: ArrayLike) -> Array:
        array = np.asarray(terms)
        if not isinstance(terms, np.ndarray) and np.can_cast(array.dtype, self._dtype, "same_kind"):
            array = array.astype(self._dtype)
        self._check(array.dtype)
        return dense("ExactSum", "the terms", array)


def sum_for(comm: _core.Comm, terms: ArrayLike) -> ExactSum:
    """Python's own numbers, and a list of none, take the dtype of the other ranks' arrays. Collective."""
    dtypes = [np.dtype(name) for name in ("float32", "float64", "complex64", "complex128")]
    own = terms.dtype if isinstance(terms, np.ndarray | np.generic) else None
    seen = np.array(
        [*(own is not None and own == dtype for dtype in dtypes), np.iscomplexobj(terms)], np.int64
    )
    comm.reduce(MAX, type_of("", np.int64), seen, seen)
    given = [dtype for dtype, flag in zip(dtypes, seen, strict=False) if flag]
    if len(given) > 1:
        raise TypeError(f"exact_sum: the ranks give {given[0]} and {given[1]}; give all one dtype")
    if own is not None:
        return ExactSum(own)
    return ExactSum(given[0] if given else np.complex128 if seen[-1] else np.float64)
