"""Reductions over a field's owned cells, all components together."""

from typing import Any

import numpy as np

from ._arguments import expect
from ._arrays import NAMES, type_of
from ._components import check_alike
from ._core import Collective
from ._field import Field
from ._values import number_in

_SUM, _MIN, _MAX, _EXACT_SUM = range(4)
_WIDER = {"i": np.int64, "u": np.uint64, "f": np.float64, "c": np.complex128}


def _compare(collective: Collective, u: Field) -> None:
    collective.same("the dtype is", NAMES[u.dtype])
    collective.same("the field has", u._outline)


def _reduce(call: str, u: Field, how: int, kinds: str) -> Any:
    with Collective(expect(call, "the field", u, Field)._comm, call) as collective:
        type_of(call, u.dtype, kinds)
        _compare(collective, u)
        result = np.empty((), _WIDER[u.dtype.kind] if how == _SUM else u.dtype)
        u._core.reduce(how, result)
    return number_in(result)


def _dot(call: str, a: Field, b: Field, exact: bool) -> Any:
    with Collective(expect(call, "the field", a, Field)._comm, call) as collective:
        type_of(call, a.dtype, "fc" if exact else "iufc")
        if expect(call, "b", b, Field).dtype != a.dtype:
            raise TypeError(
                f"{call}: the fields have the dtypes {a.dtype} and {b.dtype}; give fields of one dtype"
            )
        check_alike(call, [("a", a._numbering), ("b", b._numbering)])
        _compare(collective, a)
        collective.same("b has", b._outline)
        result = np.empty((), a.dtype if exact else _WIDER[a.dtype.kind])
        a._core.dot(b._core, exact, result)
    return number_in(result)


def sum(u: Field) -> Any:
    """The sum of all owned elements, in 64 bits. Its rounding depends on the decomposition. Collective."""
    return _reduce("sum", u, _SUM, "iufc")


def min(u: Field) -> Any:
    """The least owned element of all ranks, or NaN if there is one. Collective."""
    return _reduce("min", u, _MIN, "iuf")


def max(u: Field) -> Any:
    """The greatest owned element of all ranks, or NaN if there is one. Collective."""
    return _reduce("max", u, _MAX, "iuf")


def exact_sum(u: Field) -> Any:
    """The sum, rounded once to the field's dtype: the same bits on any number of ranks. Collective."""
    return _reduce("exact_sum", u, _EXACT_SUM, "fc")


def dot(a: Field, b: Field) -> Any:
    """The dot product of two fields of one grid, as `sum`. If they are complex, `a` is conjugated."""
    return _dot("dot", a, b, False)


def exact_dot(a: Field, b: Field) -> Any:
    """The dot product, rounded once as `exact_sum`. If the fields are complex, `a` is conjugated."""
    return _dot("exact_dot", a, b, True)
