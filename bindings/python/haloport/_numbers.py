"""Reductions of single numbers, whose types may differ between ranks: Python's sum of nothing is an int."""

import math
from typing import Any

import numpy as np

from . import _core
from ._arguments import integer
from ._values import EXACT_INTEGERS, number_in

SUM, MIN, MAX, SCAN = _core.Reduction.sum, _core.Reduction.min, _core.Reduction.max, None

# An integer travels as three digits, whose sums a float64 holds exactly on any number of ranks.
_DIGIT = 2**22


def _checked(call: str, value: Any, real: bool) -> Any:
    if type(value) is float:
        return value
    if isinstance(value, np.generic) and value.dtype.kind in "biufc":
        value = number_in(value)
    if isinstance(value, int):
        return integer(call, value)
    if not isinstance(value, float if real else float | complex):
        wanted = "a real number" if real else "a number"
        raise TypeError(f"{call}: data is of type {type(value).__name__}; give {wanted} or a NumPy array")
    return value


def exact_float(call: str, name: str, value: Any) -> float:
    if isinstance(value, np.generic | np.ndarray) and not np.ma.is_masked(value):
        value = number_in(value)
    if np.ma.is_masked(value) or (float(value) != value and not math.isnan(value)):
        raise ValueError(
            f"{call}: {name} is {value!r}, but travels as a float64, which cannot hold it; give a float"
        )
    return float(value)


def add(comm: _core.Comm, call: str, how: _core.Reduction | None, value: Any) -> complex:
    with _core.Collective(comm, call) as collective:
        collective.same("data is", "a number")
        value = _checked(call, value, False)
        if isinstance(value, int):
            parts = [0.0, 0.0, 0.0, 0.0, value // _DIGIT**2, value // _DIGIT % _DIGIT, value % _DIGIT]
        else:
            parts = [value.real, value.imag, 1.0, float(isinstance(value, complex)), 0.0, 0.0, 0.0]
        totals = comm.reduce_floats(how, parts) if how is None else collective.reduce(how, parts)
    real, imaginary, floats, complexes, high, middle, low = totals
    whole = (int(high) * _DIGIT + int(middle)) * _DIGIT + int(low)
    if not floats and isinstance(value, int):
        return whole
    if whole:
        real += whole
    return complex(real, imaginary) if complexes or isinstance(value, complex) else real


def extreme(comm: _core.Comm, call: str, how: _core.Reduction, value: Any) -> float:
    sign = 1.0 if how == MAX else -1.0
    with _core.Collective(comm, call) as collective:
        collective.same("data is", "a number")
        value = _checked(call, value, True)
        is_float = isinstance(value, float)
        is_big = not is_float and abs(value) >= EXACT_INTEGERS
        best, floats, bigs = collective.reduce(how, [float(value), sign * is_float, sign * is_big])
    if not bigs or not EXACT_INTEGERS <= abs(best) < math.inf:
        return best if floats else int(best)
    # Among the values that round to the best, what the rounding took away decides.
    with _core.Collective(comm, call) as collective:
        collective.same("data is", "the rest of a large integer")
        lost = float(int(value) - int(best)) if float(value) == best else -sign * math.inf
        (rest,) = collective.reduce(how, [lost])
    return best if floats and not rest else int(best) + int(rest)
