"""Checks of arguments, and their translation for the private module."""

import operator
from collections.abc import Iterable
from typing import Any, Generic, Literal, SupportsIndex, TypeAlias, TypeVar, get_args

import numpy as np

from ._arrays import check_plain
from ._core import Error

Index: TypeAlias = tuple[int, ...]
PerAxis: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

# Each in the order of its enum in C++.
Order: TypeAlias = Literal["row_major", "column_major"]
Side: TypeAlias = Literal["low", "high"]
Route: TypeAlias = Literal["self", "shared_memory", "mpi"]
Traffic: TypeAlias = Literal["halo", "transpose"]
Reduction: TypeAlias = Literal["sum", "min", "max"]

ROUTES: tuple[Route, ...] = get_args(Route)
SIDES: tuple[Side, ...] = get_args(Side)
MAX_AXES = 8

T = TypeVar("T")


class Handle(Generic[T]):
    """An object that is empty, and false, on the ranks that its making left out."""

    __slots__ = ("_held", "__weakref__")
    _held: T | None

    @property
    def _core(self) -> T:
        if self._held is None:
            name = type(self).__name__
            raise Error(f"this {name} is empty, since this rank was left out of it; test it with `if` first")
        return self._held

    def __bool__(self) -> bool:
        return self._held is not None


def expect(call: str, name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{call}: {name} is of type {type(value).__name__}; give a haloport.{kind.__name__}")
    return value


def expect_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} is of type {type(value).__name__}; give a str")
    return value


def choice(name: str, value: str, options: object) -> int:
    words = get_args(options)
    if value not in words:
        raise ValueError(f"{name} is {value!r}; give one of {', '.join(map(repr, words))}")
    return words.index(value)


def integer(name: str, value: Any) -> int:
    if isinstance(value, np.ndarray):
        check_plain(name, "a value", value)
    try:
        number = int(value) if isinstance(value, np.bool_) else operator.index(value)
    except TypeError:
        raise TypeError(f"{name} has {value!r}, of type {type(value).__name__}; give integers") from None
    if not -(2**63) <= number < 2**63:
        raise OverflowError(f"{name} has {number}, which does not fit 64 bits with a sign")
    return number


def integers(name: str, values: PerAxis) -> Index:
    if isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0:
        return tuple(integer(name, value) for value in values)
    return (integer(name, values),)


def per_axis(name: str, values: PerAxis | None) -> int | Index:
    """A bare value stays one, and None is the empty list that means the default."""
    if values is None:
        return ()
    if not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        return integer(name, values)
    entries = integers(name, values)
    if len(entries) > MAX_AXES:
        raise ValueError(f"{name} has {len(entries)} entries; a grid has at most {MAX_AXES} axes")
    return entries
