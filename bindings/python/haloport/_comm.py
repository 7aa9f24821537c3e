"""Communicators and their collectives."""

import pickle
import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn, Protocol, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _broadcast, _core, _exact_sum, _lifetime, _numbers, _other_mpi, _started_sum, _transfers
from ._arguments import Handle, choice, integer, route_of
from ._arrays import (
    AnyArray,
    Array,
    check_like,
    checked_dtype,
    deliver,
    dense,
    describe,
    is_array,
    output,
    readable,
    target_for,
)
from ._choices import Route, ThreadLevel
from ._core import Collective, Error
from ._exact_sum import ExactSum
from ._numbers import MAX, MIN, SCAN, SUM
from ._started_sum import PendingSum
from ._transfers import NO_RANK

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
    or all with arrays of one shape and dtype. If they differ, or one's argument is refused, every rank
    raises. Reductions work element by element, and give every rank the same bits.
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
        """These ranks as a communicator of mpi4py, which it imports. Do not free it.

        It is collective only on a line of a process grid.
        """
        return _other_mpi.lend(self._core)

    def route(self, rank: int) -> Route:
        """How data travels to a rank. Not collective."""
        return route_of(self._core.route(rank))

    def fallback(self, rank: int) -> str:
        """Why a rank on this node could not be reached through shared memory; else empty. Not collective."""
        return self._core.fallback(rank)

    def split(self, group: int, key: int = 0) -> "Comm":
        """The ranks that give the same `group`, by `key` and then by rank. A negative one is left out."""
        with Collective(self._core, "Comm.split"):
            return wrap(self._core.split(group, key))

    def barrier(self) -> None:
        """Returns when all ranks have called it."""
        with Collective(self._core, "Comm.barrier"):
            pass

    def sleeping_barrier(self) -> None:
        """A barrier for a long wait: it leaves the core to others, and may return some milliseconds late."""
        with Collective(self._core, "Comm.sleeping_barrier") as collective:
            collective.sleep_until_all_come()

    @overload
    def sum(self, data: AnyArray, out: AnyArray | None = None) -> Array: ...
    @overload
    def sum(self, data: Number) -> Number: ...
    @overload
    def sum(self, data: np.generic) -> Any: ...
    def sum(self, data: Any, out: AnyArray | None = None) -> Any:
        """The sum over all ranks of a number, or of an array: in a new one, or in `out`, even `data`."""
        return self._reduce("Comm.sum", SUM, data, out)

    @overload
    def min(self, data: AnyArray, out: AnyArray | None = None) -> Array: ...
    @overload
    def min(self, data: Comparable) -> Comparable: ...
    @overload
    def min(self, data: np.generic) -> Any: ...
    def min(self, data: Any, out: AnyArray | None = None) -> Any:
        """The least, as in `sum`, or the least `Located`. A NaN beats every number."""
        return self._reduce("Comm.min", MIN, data, out)

    @overload
    def max(self, data: AnyArray, out: AnyArray | None = None) -> Array: ...
    @overload
    def max(self, data: Comparable) -> Comparable: ...
    @overload
    def max(self, data: np.generic) -> Any: ...
    def max(self, data: Any, out: AnyArray | None = None) -> Any:
        """The greatest, as in `sum`, or the greatest `Located`. A NaN beats every number."""
        return self._reduce("Comm.max", MAX, data, out)

    @overload
    def exclusive_scan(self, data: AnyArray, out: AnyArray | None = None) -> Array: ...
    @overload
    def exclusive_scan(self, data: Number) -> Number: ...
    @overload
    def exclusive_scan(self, data: np.generic) -> Any: ...
    def exclusive_scan(self, data: Any, out: AnyArray | None = None) -> Any:
        """The sum over the ranks before this one, as in `sum`. Rank 0 gets zeros."""
        return self._reduce("Comm.exclusive_scan", SCAN, data, out)

    @overload
    def any(self, data: AnyArray, out: AnyArray | None = None) -> Array: ...
    @overload
    def any(self, data: int | np.generic) -> bool: ...
    def any(self, data: Any, out: AnyArray | None = None) -> Any:
        """Whether any rank gives true, as in `sum`."""
        return self._reduce_flags("Comm.any", MAX, data, out)

    @overload
    def all(self, data: AnyArray, out: AnyArray | None = None) -> Array: ...
    @overload
    def all(self, data: int | np.generic) -> bool: ...
    def all(self, data: Any, out: AnyArray | None = None) -> Any:
        """Whether all ranks give true, as in `sum`."""
        return self._reduce_flags("Comm.all", MIN, data, out)

    def start_sum(self, data: AnyArray | complex, out: AnyArray | None = None) -> PendingSum:
        """Starts a sum and returns. `data` may be written at once. It may round differently from `sum`.

        A Python number travels as a float64, or a complex128, and its result is an array without dimensions.
        """
        return _started_sum.start(self._core, data, out)

    def exact_sum(self, terms: ArrayLike | ExactSum) -> Any:
        """The sum of every term on every rank, rounded once: the same bits however they were dealt out.

        Masked elements do not count. It is rounded to the dtype to which all ranks' arrays promote.
        """
        return _exact_sum.over_ranks(self._core, "Comm.exact_sum", terms)

    def exact_dot(self, a: ArrayLike, b: ArrayLike) -> Any:
        """As `exact_sum`, of the products of `a` and `b`. If they are complex, `a` is conjugated."""
        return _exact_sum.over_ranks(self._core, "Comm.exact_dot", a, b)

    def broadcast(self, data: T | None, root: int = 0) -> T:
        """Returns the root's `data` on every rank.

        The other ranks give None, or an array like the root's, which is written in place. What is no plain
        array of numbers is pickled.
        """
        return _broadcast.run(self._core, data, root)  # type: ignore[no-any-return]

    def all_gather(self, piece: T) -> list[T]:
        """Every rank's piece, in rank order: a number, an array of any shape, or whatever can be pickled."""
        return self._gather("Comm.all_gather", piece, None)

    def gather(self, piece: T, root: int = 0) -> list[T]:
        """As `all_gather` on the root; the other ranks get an empty list."""
        return self._gather("Comm.gather", piece, root)

    def scatter(self, all: AnyArray | None, piece: AnyArray, root: int = 0) -> Array:
        """Deals out the root's `all` in rank order: each rank gets as many elements as its `piece` has.

        Other ranks' `all` is ignored. Returns `piece`.
        """
        call = "Comm.scatter"
        with Collective(self._core, call) as collective:
            collective.same("the root is", str(integer("root", root)))
            written = target_for(piece := output(call, "piece", piece))
            collective.same("the dtype is", piece.dtype.name)
            source = dense(call, "all", all) if self.rank == root else written
            if source.dtype != piece.dtype:
                raise TypeError(
                    f"{call}: all has the dtype {source.dtype}, but piece {piece.dtype}; give one dtype"
                )
            self._core.scatter(source, written, root)
        return deliver(written, piece)

    def sparse_exchange(self, messages: Mapping[int, T]) -> dict[int, T]:
        """Sends each value to the rank that is its key, and returns what came, by sender.

        A value is an array of any shape, or whatever can be pickled. Its rank need not expect it.
        """
        call = "Comm.sparse_exchange"
        with Collective(self._core, call):
            if not isinstance(messages, Mapping):
                raise TypeError(
                    f"{call}: the messages are of type {type(messages).__name__}; give a dict by rank"
                )
            pickles = self._core.sparse_exchange(
                [
                    (integer("a rank", rank), pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
                    for rank, value in messages.items()
                ]
            )
        return {rank: pickle.loads(data) for rank, data in pickles}

    def transfer(self, source: int, target: int, data: AnyArray, out: AnyArray | None = None) -> None:
        """Copies `data` of rank `source` to `out` of rank `target`, or else to its `data`.

        Only those two need call it, and each waits for the other.
        """
        call, rank = "Comm.transfer", self.rank
        source, target = integer("source", source), integer("target", target)
        for name, end in (("source", source), ("target", target)):
            if not 0 <= end < self.size:
                raise Error(f"{call}: the {name} is rank {end}; give one from 0 to {self.size - 1}")
        to, sender = target if rank == source else NO_RANK, source if rank == target else NO_RANK
        _transfers.move(self._core, call, to, sender, data, out)

    def pass_token(self, token: T, visit: Callable[[T], T]) -> T:
        """Passes rank 0's `token`, pickled, once round the ring. Each rank hands on `visit(token)`.

        Returns the token as it came from the rank before: on rank 0, from the last.
        """
        rank, size = self.rank, self.size
        if size == 1:
            return visit(token)
        failure = None
        try:
            handed_on = token = self._receive(rank - 1) if rank > 0 else token
            try:
                handed_on = visit(token)
            except (Exception, SystemExit) as error:
                failure = error  # the later ranks still get their turn
            self._send((rank + 1) % size, handed_on)
            if rank == 0:
                token = self._receive(size - 1)
        except BaseException:
            _core.leave_out_of_step(self._core, True, "this rank left Comm.pass_token halfway")
            _core.tell_ring_of_leaving(self._core)
            raise
        if failure is not None:
            raise failure
        return token

    def in_turn(self, work: Callable[[], object]) -> None:
        """Calls `work` on each rank in turn, flushes its output, and returns when all are done."""
        failures: list[BaseException] = []

        def visit(_: None) -> None:
            try:
                work()
            except (Exception, SystemExit) as error:
                failures.append(error)
            _lifetime.flush()

        self.pass_token(None, visit)
        self.pass_token(None, lambda _: None)  # as a barrier, in which the ranks hear of one that has left
        if failures:
            raise failures[0]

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

    def _reduce(self, call: str, how: _core.Reduction | None, data: Any, out: AnyArray | None) -> Any:
        comm = self._core
        if out is None and not is_array(data):
            if how is None or how is SUM:
                return _numbers.add(comm, call, how, data)
            if not isinstance(data, Located):
                return _numbers.extreme(comm, call, how, data)
            with Collective(comm, call) as collective:
                collective.same("data is", "a Located")
                value = _numbers.exact_float(call, "the value", data.value)
                return Located(*comm.locate(how, value, integer("the location", data.location)))
        with Collective(comm, call) as collective:
            source = dense(call, "data", data)
            checked_dtype(call, source.dtype, "iuf" if how in (MIN, MAX) else "iufc")
            collective.same("data is", describe(source))
            if out is None:
                out = written = np.empty_like(source)
            else:
                check_like(call, "out", out := output(call, "out", out), source)
                written = target_for(out, source)
            comm.reduce(how, source, written)
        return deliver(written, out)

    def _reduce_flags(self, call: str, how: _core.Reduction, data: Any, out: AnyArray | None) -> Any:
        with Collective(self._core, call) as collective:
            if not isinstance(data, np.generic | int):
                data = readable(call, "data", data)
            flags = np.array(data, bool, order="C")
            collective.same("the shape is", str(flags.shape))
            if out is not None:
                check_like(call, "out", out := output(call, "out", out), flags)
            self._core.reduce(how, flags, flags)
        if out is not None:
            return deliver(flags, np.asanyarray(out))
        return flags if isinstance(data, np.ndarray) else bool(flags)

    def _gather(self, call: str, piece: object, root: int | None) -> list[Any]:
        with Collective(self._core, call) as collective:
            collective.same("the root is", str(root if root is None else integer("root", root)))
            pickles = self._core.gather(pickle.dumps(piece, pickle.HIGHEST_PROTOCOL), root)
        return list(map(pickle.loads, pickles))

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
    level = choice("threads", threads, _core.ThreadLevel)
    with _starting:
        if _world is None:
            _world = wrap(_lifetime.start(level))
    return _world


def use_own_device(comm: CommLike) -> int:
    """Makes one of the node's GPUs this thread's current one, a different one for each rank while they last.

    Returns its number, or -1 if there is none. Collective.
    """
    ranks = Comm(comm)._core
    with Collective(ranks, "use_own_device"):
        return ranks.use_own_device()


class Ensemble:
    """Independent instances of a simulation, on equal, contiguous blocks of ranks. Collective."""

    __slots__ = ("_world", "_comm", "_across")

    def __init__(self, world: CommLike, instances: int) -> None:
        self._world = Comm(world)
        with Collective(self._world._core, "Ensemble"):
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
