"""Checks of arguments, and their translation for the private module."""

import operator
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any, Generic, SupportsIndex, TypeAlias, TypeVar, cast

import numpy as np

from . import _core
from ._arrays import check_plain, is_array, readable
from ._choices import Route
from ._values import converted

Index: TypeAlias = tuple[int, ...]
PerAxis: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

MAX_AXES = 8

T = TypeVar("T")
E = TypeVar("E", bound=Enum)


class Handle(Generic[T]):
    """An object that is empty, and false, on the ranks that its making left out."""

    __slots__ = ("_held", "__weakref__")
    _held: T | None

    @property
    def _core(self) -> T:
        if self._held is None:
            name = type(self).__name__
            raise _core.Error(
                f"this {name} is empty, since this rank was left out of it; test it with `if` first"
            )
        return self._held

    def __bool__(self) -> bool:
        return self._held is not None


def expect(call: str, name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{call}: {name} is of type {type(value).__name__}; give a haloport.{kind.__name__}")
    return value


def choice(name: str, word: str, kind: type[E]) -> E:
    if not isinstance(word, str) or word not in kind.__members__:
        raise ValueError(f"{name} is {word!r}; give one of {', '.join(map(repr, kind.__members__))}")
    return kind[word]


def route_of(route: _core.Route) -> Route:
    return cast(Route, route.name)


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


def spec_of(kind: type[T], arguments: Mapping[str, Any], **converted: object) -> T:
    """A spec from the arguments that its members name. Each is checked for the type of its member."""
    spec = kind()
    for name, value in {**arguments, **converted}.items():
        if (default := getattr(spec, name, None)) is None:
            continue
        if name in converted:
            pass
        elif isinstance(default, Enum):
            value = choice(name, value, type(default))
        elif isinstance(default, bool):
            value = bool(value)
        elif isinstance(default, tuple | int):
            value = (per_axis if isinstance(default, tuple) else integer)(name, value)
        elif isinstance(default, str) and not isinstance(value, str):
            raise TypeError(f"{name} is of type {type(value).__name__}; give a str")
        setattr(spec, name, value)
    return spec


def owners(call: str, core: _core.Grid | _core.Matrix, axes: int, cells: Any) -> Any:
    """The owner of one cell, or those of an array whose last dimension has each cell's indices."""
    if is_array(cells):
        cells = readable(call, "the cell", cells)
    if np.ndim(cells) < 2:
        return core.owner(per_axis("the cell", cells))
    cells = np.asarray(cells)
    if cells.dtype.kind not in "iu" and cells.size:
        raise TypeError(f"{call}: the cells have the dtype {cells.dtype}; give integers")
    if cells.shape[-1] != axes:
        raise ValueError(
            f"{call}: the cells have the shape {cells.shape}; give a last dimension of {axes}, for the axes"
        )
    ranks = np.empty(cells.shape[:-1], np.intc)
    listed = converted(call, "a cell", cells, np.dtype(np.int64)).reshape(-1, axes)
    core.owners(np.require(listed, requirements=["C", "A"]), ranks.reshape(-1))
    return ranks
