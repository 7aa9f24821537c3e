"""Copying fields and matrices between decompositions, and to and from one rank."""

import contextlib
from typing import TypeAlias

import numpy as np

from . import _core
from ._arguments import (
    Array,
    Index,
    Order,
    PerAxis,
    check_like,
    choice,
    dense,
    in_place,
    per_axis,
    target_for,
    type_of,
)
from ._comm import Comm, CommLike
from ._field import Field, check_numbering
from ._matrix import Matrix
from ._pending import PendingMove

Distributed: TypeAlias = Field | Matrix


def _held(call: str, name: str, array: Distributed, written: bool = False) -> _core.Field | _core.Matrix:
    if not isinstance(array, Field | Matrix):
        raise TypeError(f"{call}: {name} is of type {type(array).__name__}; give a haloport.Field or Matrix")
    if written and not array.array.flags.writeable:
        raise ValueError(f"{call}: the array of {name} has become read-only")
    return array._core


def _both(
    call: str, source: Distributed | None, target: Distributed | None
) -> tuple[_core.Field | _core.Matrix | None, _core.Field | _core.Matrix | None]:
    check_numbering(call, source, target)
    return (
        None if source is None else _held(call, "source", source),
        None if target is None else _held(call, "target", target, True),
    )


class Redistribution:
    """A plan for copying the owned cells of a field or matrix to another, divided and stored in any way.

    Making one is collective over the ranks of both. It keeps layouts, never arrays, and serves any that are
    laid out the same. A rank that a grid leaves out gives None for its field.

    Args:
        axes: For each axis of the target, the source's axis that it is: (1, 0) transposes.
        comm: The ranks that make the call. By default those of the array that has more.
        name: What messages call the plan.
    """

    __slots__ = ("_core",)

    def __init__(
        self,
        source: Distributed | None,
        target: Distributed | None,
        *,
        axes: PerAxis | None = None,
        comm: CommLike | None = None,
        name: str = "",
    ) -> None:
        ranks = None if comm is None else Comm(comm)._core
        plan = _core.plan_or_run(
            *_both("Redistribution", source, target), per_axis("axes", axes), ranks, name, False
        )
        assert plan is not None
        self._core = plan

    def run(self, source: Distributed | None, target: Distributed | None) -> None:
        """Copies, without the ghosts. Every rank calls it, and waits only for those that it trades with."""
        self.start(source, target).finish()

    def start(self, source: Distributed | None, target: Distributed | None) -> PendingMove:
        """Sends the first pieces and returns. Until it is finished, write neither, nor read the target."""
        return PendingMove(self._core.start(*_both("Redistribution", source, target)), (source, target))


def redistribute(
    source: Distributed | None,
    target: Distributed | None,
    *,
    axes: PerAxis | None = None,
    comm: CommLike | None = None,
    name: str = "",
) -> None:
    """Plans and runs a `Redistribution` once. Collective over the ranks of both."""
    ranks = None if comm is None else Comm(comm)._core
    _core.plan_or_run(*_both("redistribute", source, target), per_axis("axes", axes), ranks, name, True)


def transpose(source: Distributed | None, target: Distributed | None) -> None:
    """Sets target[j, i] to source[i, j]: a `redistribute` with axes=(1, 0). Collective."""
    redistribute(source, target, axes=(1, 0))


def _whole_layout(array: Distributed, column_major: int) -> tuple[Comm, Index, list[int]]:
    """The ranks, the shape of the whole, and its dimensions from the slowest as the library stores them."""
    if isinstance(array, Matrix):
        return array.processes.comm, (array.rows, array.cols), [1, 0] if column_major else [0, 1]
    cells, components = array.domain.extents, array._component_shape
    inner = array._component_nesting
    if len(inner) > 1:
        # An empty array's strides tell nothing.
        inner = array.grid.comm.broadcast(inner, array.grid.owner((0,) * array.axes))
    nesting = (array._cell_axes[::-1] if column_major else array._cell_axes) + inner
    return array.grid.comm, components + cells if array._first else cells + components, nesting


def _move_whole(call: str, array: Distributed, whole: Array | None, root: int, order: Order) -> Array | None:
    gathering = call == "gather"
    held = _held(call, "source" if gathering else "target", array, not gathering)
    column_major = choice("order", order, Order)
    comm, shape, nesting = _whole_layout(array, column_major)

    def move(plain: Array) -> None:
        _core.move_whole(held, type_of(call, array.dtype), plain, root, column_major, gathering)

    if comm.rank != root:
        move(np.empty(0, array.dtype))
        return None
    try:
        if gathering and whole is None:
            whole = np.empty([shape[axis] for axis in nesting], array.dtype).transpose(np.argsort(nesting))
        if gathering or not isinstance(whole, np.ndarray):
            whole = in_place(call, "whole", whole) if gathering else dense(call, "whole", whole)
        check_like(call, "whole", whole, np.broadcast_to(np.empty((), array.dtype), shape))
    except (TypeError, ValueError, MemoryError):
        # The library refuses this on all ranks, so that none waits.
        with contextlib.suppress(_core.Error):
            move(np.empty(0, array.dtype))
        raise
    stored = whole.transpose(nesting)
    plain = target_for(stored) if gathering else dense(call, "whole", stored)
    move(plain)
    if gathering and plain is not stored:
        stored[...] = plain
    return whole


def gather(
    source: Distributed, whole: Array | None = None, root: int = 0, order: Order = "row_major"
) -> Array | None:
    """All owned cells in `whole` or a new array, on the rank `root`. The others get None. Collective.

    It has the dimensions of the field's array. One that lies in `order`, with any components innermost, is
    written directly, and any other through a copy.
    """
    return _move_whole("gather", source, whole, root, order)


def scatter(whole: Array | None, target: Distributed, root: int = 0, order: Order = "row_major") -> None:
    """The reverse of `gather`. Other ranks' `whole` is ignored. Collective."""
    _move_whole("scatter", target, whole, root, order)
