"""Copying fields and matrices between decompositions, and to and from one rank."""

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy as np

from . import _components, _core
from ._arguments import Index, PerAxis, choice, integer, spec_of
from ._arrays import NAMES, AnyArray, Array, check_like, dense, output, readable, target_for
from ._choices import Order, Resize
from ._comm import Comm, CommLike
from ._device import handle_of
from ._field import Field
from ._matrix import Matrix
from ._pending import PendingMove

Distributed: TypeAlias = Field | Matrix
_Given: TypeAlias = Distributed | None
_Several: TypeAlias = _Given | Sequence[_Given]
_Held: TypeAlias = _core.Field | _core.Matrix


def _checked(call: str, name: str, array: object) -> Distributed:
    if not isinstance(array, Field | Matrix):
        raise TypeError(f"{call}: {name} is of type {type(array).__name__}; give a haloport.Field or Matrix")
    return array


def _held(call: str, name: str, array: Distributed, written: bool = False) -> _Held:
    if not _checked(call, name, array)._array.flags.writeable and written:
        raise ValueError(f"{call}: the array of {name} is read-only; give one that can be written")
    return array._core


def _listed(arrays: _Several) -> tuple[_Given, ...]:
    return tuple(arrays) if isinstance(arrays, list | tuple) else (cast(_Given, arrays),)


def _both(
    call: str, sources: Sequence[_Given], targets: Sequence[_Given]
) -> tuple[list[_Held | None], list[_Held | None]]:
    return (
        [None if source is None else _held(call, "source", source) for source in sources],
        [None if target is None else _held(call, "target", target, True) for target in targets],
    )


def _comm_of(array: Distributed) -> _core.Comm:
    return array._comm if isinstance(array, Field) else array.processes.comm._core


def _numberings(**arrays: object) -> dict[str, _components.Numbering]:
    return {f"the {name}": array._numbering for name, array in arrays.items() if isinstance(array, Field)}


def _keys(*arrays: object) -> list[str]:
    return [array._numbering.key if isinstance(array, Field) else "" for array in arrays]


def _plan_or_run(
    call: str,
    sources: Sequence[_Given],
    targets: Sequence[_Given],
    comm: CommLike | None,
    resize: Sequence[Resize],
    **options: object,
) -> Any:
    firsts = (*sources[:1], *targets[:1])
    if comm is not None:
        ranks = Comm(comm)._core
    elif given := [_comm_of(array) for array in firsts if isinstance(array, Field | Matrix)]:
        ranks = max(given, key=_core.Comm.size)
    else:
        _both(call, sources, targets)
        raise _core.Error(
            f"{call}: the source and the target are both None on this rank; leave it out of the call, or "
            "give comm"
        )
    with _core.Collective(ranks, call, several_steps=True):
        if isinstance(resize, str):
            raise TypeError(f"{call}: resize is one word; give a tuple with one for each axis")
        resizes = [choice("resize", word, _core.Resize) for word in resize]
        spec = spec_of(_core.RedistributionSpec, options, comm=ranks, resize=resizes)
        arguments = *_both(call, sources, targets), spec
        _components.agree(
            ranks, call, *[_numberings(source=a, target=b) for a, b in zip(sources, targets, strict=False)]
        )
        return _core.plan_or_run(*arguments, call == "redistribute")


class Redistribution:
    """A plan for copying the owned cells of a field or matrix to another, divided and stored in any way.

    Making one is collective over the ranks of both. It keeps layouts, never arrays, and serves any that are
    laid out the same. A rank that a grid leaves out gives None for its field.

    Args:
        source: One array, or a list of them that share their messages. `target` has as many.
        axes: For each axis of the target, the source's axis that it is: (1, 0) transposes.
        resize: For each axis of the target, where it is padded with zeros or cut: "none", "end" or "middle".
        comm: The ranks that make the call. By default those of the array that has more.
        name: What messages call the plan.
    """

    __slots__ = ("_core", "_keys", "_stream")

    def __init__(
        self,
        source: _Several,
        target: _Several,
        *,
        axes: PerAxis | None = None,
        resize: Sequence[Resize] = (),
        comm: CommLike | None = None,
        name: str = "",
    ) -> None:
        sources, targets = _listed(source), _listed(target)
        self._core: _core.Redistribution = _plan_or_run(
            "Redistribution", sources, targets, comm, resize, axes=axes, name=name
        )
        self._keys = _keys(*sources), _keys(*targets)
        self._stream: list[object] = []  # kept alive, also by the reversed plan

    def reversed(self) -> "Redistribution":
        """The way back, on the same buffers: only one of the two runs at a time. Involves no other rank."""
        back = Redistribution.__new__(Redistribution)
        back._core, back._keys, back._stream = self._core.reversed(), self._keys[::-1], self._stream
        return back

    def set_stream(self, stream: object) -> None:
        """For fields on a GPU, as `Halo.set_stream`."""
        self._core.set_stream(handle_of(stream))
        self._stream[:] = [stream]

    def run(self, source: _Several, target: _Several) -> None:
        """Copies, without the ghosts. Every rank calls it, and waits only for its peers."""
        with self.start(source, target):
            pass

    def start(self, source: _Several, target: _Several) -> PendingMove:
        """Sends the first pieces and returns. Until it is finished, write neither, nor read the target."""
        arrays = _listed(source), _listed(target)
        for listed, keys in zip(arrays, self._keys, strict=True):
            if len(listed) == len(keys) and _keys(*listed) != keys:
                raise ValueError(
                    "Redistribution: the dimensions of components lie in memory in different orders than the "
                    "plan's; store them alike, or make another plan"
                )
        return PendingMove(self._core.start(*_both("Redistribution", *arrays)), arrays)


def redistribute(
    source: Distributed | None,
    target: Distributed | None,
    *,
    axes: PerAxis | None = None,
    resize: Sequence[Resize] = (),
    comm: CommLike | None = None,
    name: str = "",
) -> None:
    """Plans and runs a `Redistribution` of one array once. Collective over the ranks of both."""
    _plan_or_run("redistribute", [source], [target], comm, resize, axes=axes, name=name)


def transpose(source: Distributed | None, target: Distributed | None) -> None:
    """Sets target[j, i] to source[i, j]: a `redistribute` with axes=(1, 0). Collective."""
    redistribute(source, target, axes=(1, 0))


def _whole_layout(array: Distributed, column_major: bool, order: Index | None) -> tuple[Index, list[int]]:
    """The shape of the whole, and its dimensions from the slowest as the library stores them."""
    if isinstance(array, Matrix):
        return (array.rows, array.cols), [1, 0] if column_major else [0, 1]
    cells, components = array._extents, array._component_shape
    tiles = len(cells) - array.axes  # 1 if a first axis counts them
    before = array._components_at + tiles
    component_axes = list(range(before, before + len(components)))
    cell_axes = [axis for axis in range(len(cells) + len(components)) if axis not in component_axes]
    longer = [axis for axis, extent in zip(component_axes, components, strict=True) if extent > 1]
    inner = [longer[place] for place in order] if order and len(longer) > 1 else longer
    inner += [axis for axis in component_axes if axis not in longer]
    return cells[:before] + components + cells[before:], (
        cell_axes[::-1] if column_major else cell_axes
    ) + inner


def _move_whole(
    call: str, array: Distributed, whole: AnyArray | None, root: int, order: Order
) -> Array | None:
    gathering = call == "gather"
    name = "source" if gathering else "target"
    comm = _comm_of(_checked(call, name, array))
    # The root's array may be empty, and then only the other ranks know the order of the components.
    with _core.Collective(comm, call, several_steps=True) as collective:
        held, nested = _held(call, name, array, not gathering), choice("order", order, _core.Order)
        collective.same("the dtype is", NAMES[array.dtype])
        collective.same("the root is", str(integer("root", root)))
        shape, nesting = _whole_layout(
            array, order == "column_major", _components.agree(comm, call, _numberings(**{name: array}))
        )

    with _core.Collective(comm, call) as collective:
        collective.same("the step is", "the move")
        stored = plain = np.empty(0, array.dtype)
        result = None
        if comm.rank() == root:
            if gathering and whole is None:
                whole = np.empty([shape[axis] for axis in nesting], array.dtype).transpose(
                    np.argsort(nesting)
                )
            result = output(call, "whole", whole) if gathering else readable(call, "whole", whole)
            check_like(call, "whole", result, np.broadcast_to(np.empty((), array.dtype), shape))
            stored = np.asarray(result).transpose(nesting)
            plain = target_for(stored) if gathering else dense(call, "whole", stored)
        _core.move_whole(held, plain, root, nested, gathering)
    if gathering and plain is not stored:
        stored[...] = plain
    return result


def gather(
    source: Distributed, whole: AnyArray | None = None, root: int = 0, order: Order = "row_major"
) -> Array | None:
    """All owned cells in `whole` or a new array, on the rank `root`. The others get None. Collective.

    It has the dimensions of the field's array. One that lies in `order`, with any components innermost, is
    written directly, and any other through a copy.
    """
    return _move_whole("gather", source, whole, root, order)


def scatter(whole: AnyArray | None, target: Distributed, root: int = 0, order: Order = "row_major") -> None:
    """The reverse of `gather`. Other ranks' `whole` is ignored. Collective."""
    _move_whole("scatter", target, whole, root, order)
