"""Index maps: which entries of the ranks' arrays stand for the same cell, face or node of a mesh."""

from collections.abc import Iterable, Sized
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import integer
from ._arrays import is_array, readable
from ._comm import Comm, CommLike
from ._values import converted

Integers: TypeAlias = NDArray[np.int64]


class NeighbourLists(NamedTuple):
    """What one rank exchanges with a neighbour, as positions in its own arrays.

    `send` has the order of the neighbour's `receive`. `rings` has the ring of each ghost in `receive`.
    """

    rank: int
    send: ArrayLike = ()
    receive: ArrayLike = ()
    rings: ArrayLike = ()


def _wrapped(call: str, name: str, value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        raise TypeError(f"{call}: {name} has {value}; give integers, such as numpy.flatnonzero(mask)")
    return int(value) - 2**64 if isinstance(value, int | np.uint64) and 2**63 <= value < 2**64 else value


def _integers(call: str, name: str, values: Any) -> Integers:
    """Unsigned numbers from 2**63 on become negative."""
    if isinstance(values, Sized) and getattr(values, "ndim", 1) > 0 and len(values) >= 2**31:
        raise ValueError(f"{call}: {name} has {len(values)} entries; give each rank fewer than 2^31")
    if is_array(values):
        values = readable(call, name, values)
        if values.dtype.kind not in "iu" and values.size:
            raise TypeError(f"{call}: {name} has the dtype {values.dtype}; give integers")
        values = values.astype(np.int64, copy=False)
    elif isinstance(values, Iterable):
        values = [_wrapped(call, name, value) for value in values]
    listed = converted(call, name, values, np.dtype(np.int64))
    if listed.ndim != 1:
        raise ValueError(
            f"{call}: {name} has the shape {listed.shape}; give a list or an array of one dimension"
        )
    return np.require(listed, requirements=["C", "A"])


class IndexMap:
    """The entries of each rank's arrays, by their global ids. Making one is collective.

    Args:
        owned: The ids that this rank owns: any 64-bit numbers, in the order of its arrays.
        ghosts: The ids of the entries that follow those. One may come twice, or be this rank's own.
        rings: The ring of each ghost, from 1 to 255, for the `layers` of a `Halo`. By default all 1.
    """

    __slots__ = ("_core", "_comm", "_is_shared", "__weakref__")
    _core: _core.IndexMap

    def __init__(
        self, comm: CommLike, owned: ArrayLike = (), ghosts: ArrayLike = (), *, rings: ArrayLike = ()
    ) -> None:
        self._comm, self._is_shared = Comm(comm), False
        with _core.Collective(self._comm._core, "IndexMap"):
            lists = {"owned": owned, "ghosts": ghosts, "rings": rings}
            self._core = _core.IndexMap.make(
                self._comm._core, *[_integers("IndexMap", *each) for each in lists.items()]
            )

    @staticmethod
    def shared(comm: CommLike, ids: ArrayLike) -> "IndexMap":
        """From one id for each entry, which may come any number of times on any ranks. Collective.

        Such a map has no ghosts, and serves `Halo.combine`.
        """
        call, made = "IndexMap.shared", IndexMap.__new__(IndexMap)
        made._comm, made._is_shared = Comm(comm), True
        with _core.Collective(made._comm._core, call):
            made._core = _core.IndexMap.shared(made._comm._core, _integers(call, "ids", ids))
        return made

    @staticmethod
    def from_lists(comm: CommLike, size: int, neighbours: Iterable[NeighbourLists]) -> "IndexMap":
        """From a code's own lists, for arrays of `size` entries. Those in no `receive` are owned. Collective.

        Such a map has no ids, so it serves no files or redistributions.
        """
        call, made = "IndexMap.from_lists", IndexMap.__new__(IndexMap)
        made._comm, made._is_shared = Comm(comm), False
        with _core.Collective(made._comm._core, call):
            lists = [
                (
                    integer("rank", rank),
                    _integers(call, "send", send),
                    _integers(call, "receive", receive),
                    _integers(call, "rings", rings),
                )
                for rank, send, receive, rings in (NeighbourLists(*each) for each in neighbours)
            ]
            made._core = _core.IndexMap.from_lists(made._comm._core, integer("size", size), lists)
        return made

    @property
    def comm(self) -> Comm:
        """The ranks."""
        return self._comm

    @property
    def size(self) -> int:
        """This rank's entries, with the ghosts."""
        return self._core.size()

    @property
    def owned_count(self) -> int:
        """The entries that this rank owns."""
        return self._core.owned_count()

    @property
    def global_count(self) -> int:
        """The entries that all ranks own together: the number of different ids."""
        return self._core.global_count()

    @property
    def ids(self) -> Integers:
        """The id of each entry, read-only. Empty for a map from lists."""
        return self._core.ids()

    def owns(self, entries: ArrayLike) -> Any:
        """Whether this rank owns an entry, or each of an array of them.

        In a shared map, the owner of an id is its first entry on its lowest rank.
        """
        owned = np.empty(np.shape(entries), bool)
        self._core.owns(_integers("IndexMap.owns", "entries", np.ravel(entries)), owned.reshape(-1))
        return owned if owned.ndim else bool(owned)

    def describe(self) -> str:
        """This rank's entries, and a line for each of its neighbours."""
        return self._core.describe()

    def __repr__(self) -> str:
        return f"<haloport.IndexMap: {self.describe().splitlines()[0]}>"

    def _without_ghosts(self) -> tuple[Integers, Integers]:
        """The entries that are no ghosts, and their ids. Without ids, an entry stands for itself."""
        entries = np.arange(self.size, dtype=np.int64)
        if not self._is_shared:
            entries = entries[self.owns(entries)]
        return entries, self.ids[entries] if self.ids.size else entries
