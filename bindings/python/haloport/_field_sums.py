"""Reductions over a field's owned cells, all components together."""

from typing import Any

import numpy as np

from ._arguments import Array, expect, type_of
from ._field import Field, check_numbering

_SUM, _MIN, _MAX, _EXACT_SUM = range(4)
_WIDER = {"i": np.int64, "u": np.uint64, "f": np.float64, "c": np.complex128}


def _result(call: str, u: Field, kinds: str, wider: bool) -> Array:
    type_of(call, expect(call, "the field", u, Field).dtype, kinds)
    return np.empty((), _WIDER[u.dtype.kind] if wider else u.dtype)


def _reduce(call: str, u: Field, how: int, kinds: str) -> Any:
    result = _result(call, u, kinds, how == _SUM)
    u._core.reduce(how, result)
    return result.item()


def _dot(call: str, a: Field, b: Field, exact: bool) -> Any:
    result = _result(call, a, "fc" if exact else "iufc", not exact)
    if expect(call, "b", b, Field).dtype != a.dtype:
        raise TypeError(
            f"{call}: the fields have the dtypes {a.dtype} and {b.dtype}; give fields of one dtype"
        )
    if a is not b:
        check_numbering(call, a, b)
    a._core.dot(b._core, exact, result)
    return result.item()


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
