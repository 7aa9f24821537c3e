"""Boxes of global and of local indices."""

import itertools
import math
from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from ._arguments import Index, PerAxis, integer, integers
from ._arrays import Array

B = TypeVar("B", bound="BasicBox")


class BasicBox:
    __slots__ = ("_start", "_stop")

    def __init__(self, start: PerAxis, stop: PerAxis) -> None:
        self._start = integers("start", start)
        self._stop = integers("stop", stop)
        if len(self._start) != len(self._stop):
            raise ValueError(
                f"a box's start is {self._start}, but its stop {self._stop}; give both each axis"
            )

    @classmethod
    def _of(cls: type[B], start: Index, stop: Index) -> B:
        box = cls.__new__(cls)
        box._start, box._stop = start, stop
        return box

    @property
    def start(self) -> Index:
        """The first cell."""
        return self._start

    @property
    def stop(self) -> Index:
        """One beyond the last cell, on each axis."""
        return self._stop

    @property
    def axes(self) -> int:
        """The number of axes."""
        return len(self._start)

    @property
    def extents(self) -> Index:
        """The number of cells along each axis."""
        return tuple(max(stop - start, 0) for start, stop in zip(self._start, self._stop, strict=True))

    @property
    def volume(self) -> int:
        """The number of cells."""
        return math.prod(self.extents) if self._start else 0

    @property
    def empty(self) -> bool:
        """Whether there is no cell."""
        return self.volume == 0

    def shifted(self: B, axis: int, step: int) -> B:
        """The box `step` cells further along an axis: `u[box.shifted(0, -1)]` are the low neighbours."""
        if not 0 <= axis < len(self._start):
            raise IndexError(f"there is no axis {axis}; give 0 to {self.axes - 1}")
        start, stop = list(self._start), list(self._stop)
        step = integer("step", step)
        start[axis] += step
        stop[axis] += step
        return self._of(tuple(start), tuple(stop))

    def indices(self) -> tuple[Array, ...]:
        """The indices along each axis, shaped to broadcast against each other, as from `numpy.ogrid`."""
        return np.ix_(*map(np.arange, self._start, self._stop))

    def __iter__(self) -> Iterator[Index]:
        return itertools.product(*map(range, self._start, self._stop)) if self._start else iter(())

    def __contains__(self, cell: PerAxis) -> bool:
        at = integers("the cell", cell)
        return len(at) == self.axes > 0 and all(self._start[a] <= i < self._stop[a] for a, i in enumerate(at))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return (self._start, self._stop) == (other._start, other._stop)

    def __hash__(self) -> int:
        return hash((self._start, self._stop))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(start={self._start}, stop={self._stop})"


class Box(BasicBox):
    """The cells from `start` up to, but without, `stop`, in global indices. It indexes a `Field`."""

    __slots__ = ()

    @property
    def slices(self) -> tuple[slice, ...]:
        """The index of these cells in an array of the whole grid."""
        return tuple(map(slice, self._start, self._stop))


class LocalBox(BasicBox):
    """A box of local indices, in which 0 is the first owned cell. It indexes a `Field`."""

    __slots__ = ()
