"""Reductions of single numbers, whose types may differ between ranks: Python's sum of nothing is an int."""

from typing import Any

import numpy as np

from . import _core
from ._arguments import integer, type_of

SUM, MIN, MAX, SCAN = range(4)

_FLOAT64 = type_of("", np.float64)
_INT64 = type_of("", np.int64)
# An integer travels as three digits, whose sums a float64 holds exactly on any number of ranks.
_DIGIT = 2**22


def reduce(comm: _core.Comm, call: str, how: int, value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if not isinstance(value, int | float if how in (MIN, MAX) else int | float | complex):
        wanted = "a real number" if how in (MIN, MAX) else "a number"
        raise TypeError(f"{call}: data is of type {type(value).__name__}; give {wanted} or a NumPy array")
    if isinstance(value, int):
        value = integer(call, value)
    return _extreme(comm, how, value) if how in (MIN, MAX) else _sum(comm, how, value)


def _sum(comm: _core.Comm, how: int, value: complex) -> complex:
    if isinstance(value, int):
        parts = np.array(
            [0, 0, 0, 0, value // _DIGIT**2, value // _DIGIT % _DIGIT, value % _DIGIT], np.float64
        )
    else:
        parts = np.array([value.real, value.imag, 1, isinstance(value, complex), 0, 0, 0], np.float64)
    comm.reduce(how, _FLOAT64, parts, parts)
    real: float
    real, imaginary, floats, complexes, high, middle, low = parts.tolist()
    whole = (int(high) * _DIGIT + int(middle)) * _DIGIT + int(low)
    if not floats and isinstance(value, int):
        return whole
    if whole:
        real += whole
    return complex(real, imaginary) if complexes or isinstance(value, complex) else real


def _extreme(comm: _core.Comm, how: int, value: float) -> float:
    is_float = isinstance(value, float)
    parts = np.array([value, is_float if how == MAX else -is_float], np.float64)
    comm.reduce(how, _FLOAT64, parts, parts)
    best, floats = parts.tolist()
    if floats:
        return float(best)
    if abs(best) < 2**53:
        return int(best)
    exact = np.array(value, np.int64)
    comm.reduce(how, _INT64, exact, exact)
    return int(exact)
