"""Communicators and their collectives."""

import pickle
import threading
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, NoReturn, Protocol, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _lifetime, _numbers, _other_mpi
from ._arguments import (
    ROUTES,
    Array,
    Handle,
    Route,
    check_like,
    choice,
    deliver,
    dense,
    in_place,
    target_for,
    type_of,
    type_to_move,
)
from ._exact_sum import ExactSum, sum_for
from ._numbers import MAX, MIN, SCAN, SUM
from ._pending import PendingSum

ThreadLevel: TypeAlias = Literal["single", "funneled", "serialized", "multiple"]
T = TypeVar("T")
Number = TypeVar("Number", int, float, complex)


class Located(NamedTuple):
    """A value and where it was found, for `Comm.min` and `Comm.max`. A tie goes to the least location."""

    value: float
    location: int


Comparable = TypeVar("Comparable", int, float, Located)


class MPIComm(Protocol):
    def py2f(self) -> int: ...


class Comm(Handle[_core.Comm]):
    """A group of ranks. `haloport.world()` has them all, and `Comm(comm)` adopts those of mpi4py's.

    Unless a method says otherwise it is collective: all ranks call it in the same order, all with numbers
    or all with arrays of one shape and dtype. Reductions work element by element, and give every rank the
    same bits.
    """

    __slots__ = ()

    def __init__(self, comm: "CommLike") -> None:
        if isinstance(comm, Comm):
            self._held = comm._held
            return
        self._held = _other_mpi.adopt(comm)
        _lifetime.watch_failures()

    @property
    def rank(self) -> int:
        """This rank's number, from 0."""
        return self._core.rank()

    @property
    def size(self) -> int:
        """The number of ranks."""
        return self._core.size()

    def mpi(self) -> Any:
        """These ranks as a communicator of mpi4py, which it imports. Do not free it. Not collective."""
        return _other_mpi.lend(self._core)

    def route(self, rank: int) -> Route:
        """How data travels to a rank. Not collective."""
        return ROUTES[self._core.route(rank)]

    def fallback(self, rank: int) -> str:
        """Why a rank on this node could not be reached through shared memory; else empty. Not collective."""
        return self._core.fallback(rank)

    def split(self, group: int, key: int = 0) -> "Comm":
        """The ranks that give the same `group`, by `key` and then by rank. A negative one is left out."""
        return wrap(self._core.split(group, key))

    def barrier(self) -> None:
        """Returns when all ranks have called it."""
        self._core.barrier()

    def sleeping_barrier(self) -> None:
        """A barrier for a long wait: it leaves the core to others, and may return some milliseconds late."""
        self._core.sleeping_barrier()

    @overload
    def sum(self, data: Array, out: Array | None = None) -> Array: ...
    @overload
    def sum(self, data: Number) -> Number: ...
    @overload
    def sum(self, data: np.generic) -> Any: ...
    def sum(self, data: Any, out: Array | None = None) -> Any:
        """The sum over all ranks of a number, or of an array: in a new one, or in `out`, even `data`."""
        return self._reduce("Comm.sum", SUM, data, out)

    @overload
    def min(self, data: Array, out: Array | None = None) -> Array: ...
    @overload
    def min(self, data: Comparable) -> Comparable: ...
    @overload
    def min(self, data: np.generic) -> Any: ...
    def min(self, data: Any, out: Array | None = None) -> Any:
        """The least, as in `sum`, or the least `Located`. A NaN beats every number."""
        return self._reduce("Comm.min", MIN, data, out)

    @overload
    def max(self, data: Array, out: Array | None = None) -> Array: ...
    @overload
    def max(self, data: Comparable) -> Comparable: ...
    @overload
    def max(self, data: np.generic) -> Any: ...
    def max(self, data: Any, out: Array | None = None) -> Any:
        """The greatest, as in `sum`, or the greatest `Located`. A NaN beats every number."""
        return self._reduce("Comm.max", MAX, data, out)

    @overload
    def exclusive_scan(self, data: Array, out: Array | None = None) -> Array: ...
    @overload
    def exclusive_scan(self, data: Number) -> Number: ...
    @overload
    def exclusive_scan(self, data: np.generic) -> Any: ...
    def exclusive_scan(self, data: Any, out: Array | None = None) -> Any:
        """The sum over the ranks before this one, as in `sum`. Rank 0 gets zeros."""
        return self._reduce("Comm.exclusive_scan", SCAN, data, out)

    @overload
    def any(self, data: Array, out: Array | None = None) -> Array: ...
    @overload
    def any(self, data: int | np.generic) -> bool: ...
    def any(self, data: Any, out: Array | None = None) -> Any:
        """Whether any rank gives true, as in `sum`."""
        return self._reduce_flags("Comm.any", MAX, data, out)

    @overload
    def all(self, data: Array, out: Array | None = None) -> Array: ...
    @overload
    def all(self, data: int | np.generic) -> bool: ...
    def all(self, data: Any, out: Array | None = None) -> Any:
        """Whether all ranks give true, as in `sum`."""
        return self._reduce_flags("Comm.all", MIN, data, out)

    def start_sum(self, data: Array | complex, out: Array | None = None) -> PendingSum:
        """Starts a sum and returns. `data` may be written at once. It may round differently from `sum`.

        A Python number travels as a float64, or a complex128, and its result is an array without dimensions.
        """
        call = "Comm.start_sum"
        if isinstance(data, int | float | complex | np.generic):
            data = np.array(data, np.float64 if isinstance(data, int) else None)
        source = dense(call, "data", data)
        element = type_of(call, source.dtype, "iufc")
        result = np.empty_like(source) if out is None else in_place(call, "out", out)
        check_like(call, "out", result, source)
        if not result.flags.c_contiguous:
            raise ValueError(f"{call}: out is not contiguous in the order of C; give one that is, or none")
        return PendingSum(self._core.start_sum(element, source, result), result)

    def exact_sum(self, terms: ArrayLike | ExactSum) -> Any:
        """The sum of every term on every rank, rounded once: the same bits however they were dealt out."""
        if not isinstance(terms, ExactSum):
            local = sum_for(self._core, terms)
            local.add(terms)
            return self.exact_sum(local)
        result = np.empty((), terms.dtype)
        terms._core.total(self._core, result)
        return result.item()

    def exact_dot(self, a: ArrayLike, b: ArrayLike) -> Any:
        """As `exact_sum`, of the products of `a` and `b`. If they are complex, `a` is conjugated."""
        local = sum_for(self._core, a)
        local.add_dot(a, b)
        return self.exact_sum(local)

    def broadcast(self, data: T | None, root: int = 0) -> T:
        """Returns the root's `data` on every rank.

        The other ranks give None, or an array like the root's, which is written in place. What is no array is
        pickled.
        """
        call, is_root = "Comm.broadcast", self.rank == root
        payload = dense(call, "data", data) if is_root and isinstance(data, np.ndarray) else None
        layout, result = self._broadcast_object(
            (None, data) if payload is None else ((payload.shape, payload.dtype), None), root
        )
        if layout is not None:
            result = np.empty(*layout) if payload is None else payload
            type_of(call, result.dtype)
            self._core.broadcast(result, root)
        if is_root:
            result = data
        elif isinstance(data, np.ndarray):
            if layout != (data.shape, data.dtype):
                raise TypeError(
                    f"{call}: rank {self.rank}'s data is not of the root's kind; give an array of the root's "
                    "shape and dtype, or None"
                )
            result = deliver(result, in_place(call, "data", data))
        return result  # type: ignore[no-any-return]

    def all_gather(self, piece: T) -> list[T]:
        """Every rank's piece, in rank order: a number, an array of any shape, or whatever can be pickled."""
        return self._gather(piece, None)

    def gather(self, piece: T, root: int = 0) -> list[T]:
        """As `all_gather` on the root; the other ranks get an empty list."""
        return self._gather(piece, root)

    def scatter(self, all: Array | None, piece: Array, root: int = 0) -> Array:
        """Deals out the root's `all` in rank order: each rank gets as many elements as its `piece` has.

        Other ranks' `all` is ignored. Returns `piece`.
        """
        call = "Comm.scatter"
        written = target_for(in_place(call, "piece", piece))
        source = dense(call, "all", all) if self.rank == root else written
        if source.dtype != piece.dtype:
            raise TypeError(
                f"{call}: all has the dtype {source.dtype}, but piece {piece.dtype}; give one dtype"
            )
        self._core.scatter(type_to_move(call, piece.dtype), source, written, root)
        return deliver(written, piece)

    def transfer(self, source: int, target: int, data: Array, out: Array | None = None) -> None:
        """Copies `data` of rank `source` to `out` of rank `target`, or else to its `data`.

        Only those two need call it, and the source may wait for the target.
        """
        call = "Comm.transfer"
        read = written = dense(call, "data", data)
        if self.rank == target:
            out = in_place(call, "data", data) if out is None else in_place(call, "out", out)
            check_like(call, "out", out, read)
            written = target_for(out, read)
        self._core.transfer(source, target, type_to_move(call, read.dtype), read, written)
        if self.rank == target and out is not None:
            deliver(written, out)

    def pass_token(self, token: T, visit: Callable[[T], T]) -> T:
        """Passes rank 0's `token`, pickled, once round the ring. Each rank hands on `visit(token)`.

        Returns the token as it came from the rank before: on rank 0, from the last.
        """
        rank, size = self.rank, self.size
        if size == 1:
            return visit(token)
        if rank > 0:
            token = self._receive(rank - 1)
        handed_on = token
        try:
            handed_on = visit(token)
        finally:
            # The later ranks get their turn even if this one's visit raises.
            self._send((rank + 1) % size, handed_on)
            if rank == 0:
                token = self._receive(size - 1)
        return token

    def in_turn(self, work: Callable[[], object]) -> None:
        """Calls `work` on each rank in turn, flushes its output, and returns when all are done."""

        def visit(_: None) -> None:
            work()
            _lifetime.flush()

        try:
            self.pass_token(None, visit)
        finally:
            self.barrier()

    def abort(self, message: str, status: int = 1) -> NoReturn:
        """Prints the message and ends the whole job with `status`. Not collective."""
        _lifetime.flush()
        _core.abort(message, status)
        raise AssertionError("unreachable")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Comm):
            return NotImplemented
        return self._core.same(other._core) if self and other else not self and not other

    def __hash__(self) -> int:
        return hash((self.rank, self.size)) if self else 0

    def __repr__(self) -> str:
        return f"<haloport.Comm: rank {self.rank} of {self.size}>" if self else "<haloport.Comm: empty>"

    def _broadcast_object(self, thing: Any, root: int) -> Any:
        is_root = self.rank == root
        pickled = np.frombuffer(pickle.dumps(thing, pickle.HIGHEST_PROTOCOL) if is_root else b"", np.uint8)
        length = np.array(pickled.size, np.int64)
        self._core.broadcast(length, root)
        payload = pickled if is_root else np.empty(int(length), np.uint8)
        self._core.broadcast(payload, root)
        return thing if is_root else pickle.loads(payload.data)

    def _reduce(self, call: str, how: int, data: Any, out: Array | None) -> Any:
        if not isinstance(data, np.ndarray):
            if out is not None:
                raise TypeError(
                    f"{call}: data is of type {type(data).__name__}; with out, give a NumPy array"
                )
            if isinstance(data, Located) and how in (MIN, MAX):
                return Located(*self._core.locate(how, float(data.value), data.location))
            return _numbers.reduce(self._core, call, how, data)
        element = type_of(call, data.dtype, "iuf" if how in (MIN, MAX) else "iufc")
        source = dense(call, "data", data)
        if out is None:
            out = written = np.empty_like(source)
        else:
            check_like(call, "out", in_place(call, "out", out), data)
            written = target_for(out, source)
        self._core.reduce(how, element, source, written)
        return deliver(written, out)

    def _reduce_flags(self, call: str, how: int, data: Any, out: Array | None) -> Any:
        if not isinstance(data, np.ndarray | np.generic | int):
            raise TypeError(f"{call}: data is of type {type(data).__name__}; give a bool or a NumPy array")
        flags = np.array(data, bool, order="C")
        if out is not None:
            check_like(call, "out", in_place(call, "out", out), flags)
        self._core.reduce(how, type_to_move(call, flags.dtype), flags, flags)
        if out is not None:
            return deliver(flags, out)
        return flags if isinstance(data, np.ndarray) else bool(flags)

    def _gather(self, piece: object, root: int | None) -> list[Any]:
        return list(map(pickle.loads, self._core.gather(pickle.dumps(piece, pickle.HIGHEST_PROTOCOL), root)))

    def _send(self, target: int, value: object) -> None:
        payload = np.frombuffer(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), np.uint8)
        self.transfer(self.rank, target, np.array(payload.size, np.int64))
        self.transfer(self.rank, target, payload)

    def _receive(self, source: int) -> Any:
        count = np.empty((), np.int64)
        self.transfer(source, self.rank, count)
        payload = np.empty(int(count), np.uint8)
        self.transfer(source, self.rank, payload)
        return pickle.loads(payload.data)


CommLike: TypeAlias = Comm | MPIComm


def wrap(held: _core.Comm | None) -> Comm:
    comm = Comm.__new__(Comm)
    comm._held = held
    return comm


_world: Comm | None = None
_starting = threading.Lock()


def world(*, threads: ThreadLevel = "serialized") -> Comm:
    """All ranks of the job. The first call is collective.

    Unless MPI runs already, it starts MPI with the level `threads`, and MPI then ends at exit.
    """
    global _world
    level = choice("threads", threads, ThreadLevel)
    with _starting:
        if _world is None:
            _world = wrap(_lifetime.start(level))
    return _world


class Ensemble:
    """Independent instances of a simulation, on equal, contiguous blocks of ranks. Collective."""

    __slots__ = ("_world", "_comm", "_across")

    def __init__(self, world: CommLike, instances: int) -> None:
        self._world = Comm(world)
        self._comm, self._across = map(wrap, self._world._core.ensemble(instances))

    @property
    def comm(self) -> Comm:
        """The ranks of this rank's instance, on which it makes its own grid."""
        return self._comm

    @property
    def across(self) -> Comm:
        """The ranks that have this rank's number in their instances, numbered by instance."""
        return self._across

    @property
    def world(self) -> Comm:
        """All ranks."""
        return self._world

    @property
    def instance(self) -> int:
        """The number of this rank's instance, from 0."""
        return self._across.rank

    @property
    def instances(self) -> int:
        """The number of instances."""
        return self._across.size
