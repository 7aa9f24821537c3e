"""Reductions over a field's owned cells, all components together."""

from typing import Any

import numpy as np

from ._arguments import PerAxis, expect, integers
from ._arrays import NAMES, checked_dtype
from ._components import check_alike
from ._core import Collective
from ._field import Field
from ._grid import Grid
from ._values import number_in

_WIDER = {"i": np.int64, "u": np.uint64, "f": np.float64, "c": np.complex128}


def _reduce(call: str, kinds: str, u: Field, *others: Field) -> Any:
    with Collective(expect(call, "the field", u, Field)._comm, call) as collective:
        collective.same("the dtype is", NAMES[checked_dtype(call, u.dtype, kinds)])
        collective.same("the field has", u._outline)
        for b in others:
            if expect(call, "b", b, Field).dtype != u.dtype:
                raise TypeError(
                    f"{call}: the fields have the dtypes {u.dtype} and {b.dtype}; give fields of one dtype"
                )
            check_alike(call, [("a", u._numbering), ("b", b._numbering)])
            collective.same("b has", b._outline)
        result = np.empty((), _WIDER[u.dtype.kind] if call in ("sum", "dot") else u.dtype)
        getattr(u._core, call)(*(b._core for b in others), result)
    return number_in(result)


def sum(u: Field) -> Any:
    """The sum of all owned elements, in 64 bits. Its rounding depends on the decomposition. Collective."""
    return _reduce("sum", "iufc", u)


def min(u: Field) -> Any:
    """The least owned element of all ranks, or NaN if there is one. Collective."""
    return _reduce("min", "iuf", u)


def max(u: Field) -> Any:
    """The greatest owned element of all ranks, or NaN if there is one. Collective."""
    return _reduce("max", "iuf", u)


def exact_sum(u: Field, axes: PerAxis | None = None) -> Any:
    """The sum, rounded once to the field's dtype: the same bits on any number of ranks. Collective.

    With `axes` it is over those only, and every rank gets an array with a sum for each cell of the others.
    A cell's components are always added too.
    """
    if axes is None:
        return _reduce("exact_sum", "fc", u)
    with Collective(expect("exact_sum", "the field", u, Field)._comm, "exact_sum") as collective:
        if not isinstance(u._grid, Grid):
            raise ValueError("exact_sum: only a field on a Grid has axes to sum over; give none")
        summed = integers("axes", axes)
        if not summed or not all(0 <= axis < u.axes for axis in summed) or len(set(summed)) < len(summed):
            raise ValueError(f"exact_sum: axes is {summed}; give some of 0 to {u.axes - 1}, each once")
        collective.same("the dtype is", NAMES[checked_dtype("exact_sum", u.dtype, "fc")])
        collective.same("the field has", u._outline)
        collective.same("the axes are", str(sorted(summed)))
        sums = np.empty([n for axis, n in enumerate(u.domain.extents) if axis not in summed], u.dtype)
        u._core.exact_sum_along(summed, sums)
    return sums


def dot(a: Field, b: Field) -> Any:
    """The dot product of two fields of one grid, as `sum`. If they are complex, `a` is conjugated."""
    return _reduce("dot", "iufc", a, b)


def exact_dot(a: Field, b: Field) -> Any:
    """The dot product, rounded once as `exact_sum`. If the fields are complex, `a` is conjugated."""
    return _reduce("exact_dot", "fc", a, b)
