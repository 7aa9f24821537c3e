"""Ports."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arguments import expect, integer, route_of
from ._arrays import Array, checked_dtype
from ._choices import Route
from ._comm import Comm, CommLike
from ._grid import ProcessGrid


class Wire(NamedTuple):
    """Where a port leads: to a port of some rank, which must lead back, or to `no_rank`."""

    rank: int
    port: int = 0


class Port:
    """One end of an edge between two ranks, as `Ports` holds them.

    `send` gives its buffer away and `receive` takes the peer's, which is the one to fill next. Both ends
    send once a round. An array that it hands out is a view of the buffer: `send` makes it read-only, and from
    then on the peer may write to it.
    """

    __slots__ = ("_core", "_number", "_dtype", "_lent", "_whole")

    def __init__(self, _held: _core.Ports, _number: int, _dtype: np.dtype[Any]) -> None:
        self._core, self._number, self._dtype = _held, _number, _dtype
        self._lent: Array | None = None
        self._whole: Array | None = None

    @property
    def buffer(self) -> Array:
        """The whole buffer, while the port is present."""
        if self._whole is None:
            self._whole = self._core.lend(self._number, False).view(self._dtype)
        return self._whole

    def send(self, count: int) -> None:
        """Gives the buffer away with its first `count` elements, and returns at once."""
        self._core.send(self._number, count)
        for array in (self._lent, self._whole):
            if array is not None:
                array.flags.writeable = False
        self._lent = self._whole = None

    def receive(self) -> Array:
        """Waits for the peer's buffer, and returns the elements that it sent. The port is then present."""
        self._lent = received = self._core.lend(self._number, True).view(self._dtype)
        return received

    def test(self) -> bool:
        """Whether `receive` would return without waiting."""
        return self._core.test(self._number)

    @property
    def present(self) -> bool:
        """Whether the buffer is here."""
        return self._core.present(self._number)

    @property
    def capacity(self) -> int:
        """The most elements that one `send` can carry."""
        return self._core.capacity()

    @property
    def peer(self) -> Wire:
        """The other end."""
        return Wire(*self._core.peer(self._number))

    @property
    def route(self) -> Route:
        """The way to the other end."""
        return route_of(self._core.route(self._number))

    def describe(self) -> str:
        """The state in one line, for debugging."""
        return self._core.describe(self._number)

    def __repr__(self) -> str:
        return f"<haloport.Port: {self.describe()}>"


class Ports:
    """A rank's ports, all of one capacity in elements: port p leads to `wires[p]`. Collective."""

    __slots__ = ("_core", "_ports")

    def __init__(
        self,
        comm: CommLike,
        capacity: int,
        wires: Iterable[tuple[int, int]],
        *,
        dtype: DTypeLike = np.float64,
    ) -> None:
        held = Comm(comm)._core
        with _core.Collective(held, "Ports") as collective:
            peers = [Wire(integer("wires", rank), integer("wires", port)) for rank, port in wires]
            capacity = integer("capacity", capacity)
            collective.same("the dtype is", np.dtype(dtype).name)
            self._core = _core.Ports.make(held, np.empty(0, checked_dtype("Ports", dtype)), capacity, peers)
        self._ports = [Port(self._core, number, np.dtype(dtype)) for number in range(len(peers))]

    def wait_any(self) -> int:
        """Waits until some absent port can `receive` at once, and returns its number. Ports take turns."""
        return self._core.wait_any()

    def describe(self) -> str:
        """The state of every port, a line each."""
        return "".join(port.describe() + "\n" for port in self._ports)

    def __len__(self) -> int:
        return len(self._ports)

    def __getitem__(self, port: int) -> Port:
        if not -len(self) <= port < len(self):
            raise IndexError(f"Ports: there is no port {port}; this rank has {len(self)}, counted from 0")
        return self._ports[port]

    def __iter__(self) -> Iterator[Port]:
        return iter(self._ports)


def ring(comm: CommLike, capacity: int, *, dtype: DTypeLike = np.float64) -> Ports:
    """Port 0 leads to rank - 1 and port 1 to rank + 1, wrapping round. Collective."""
    comm = Comm(comm)
    return Ports(comm, capacity, _core.ring_wires(comm._core), dtype=dtype)


def fan(comm: CommLike, capacity: int, root: int = 0, *, dtype: DTypeLike = np.float64) -> Ports:
    """The root has a port for each other rank, in rank order; each of those has one. Collective."""
    comm = Comm(comm)
    with _core.Collective(comm._core, "fan"):
        wires = _core.fan_wires(comm._core, root)
    return Ports(comm, capacity, wires, dtype=dtype)


def torus(processes: ProcessGrid, capacity: int, *, dtype: DTypeLike = np.float64) -> Ports:
    """Port 2 * axis leads to the low neighbour and the next to the high one, wrapping round. Collective."""
    expect("torus", "processes", processes, ProcessGrid)
    return Ports(processes.comm, capacity, _core.torus_wires(processes._core), dtype=dtype)
