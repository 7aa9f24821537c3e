"""Sums in flight.

A start waits for no other rank, so the ranks cannot compare their arrays first. They add up a header of fixed
size, which tells them before any result is written. A short array travels within it. A long one is a second
sum, which MPI cannot pair if the ranks' lengths differ.
"""

import contextlib
import functools
import hashlib
from typing import Any

import numpy as np

from . import _core
from ._arrays import AnyArray, Array, check_like, checked_dtype, dense, describe, output
from ._numbers import exact_float
from ._pending import Pending

_CALL = "Comm.start_sum"
_ARRAY, _SECOND_SUM, _VALUES = range(3)  # places in the header, of which the first two hold hashes
_MOST_IN_HEADER = 128  # elements, which take two places each


@functools.lru_cache(64)
def _hash(text: str) -> int:
    """So short that its sum over any number of ranks is exact."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=4).digest(), "little")


def _pack(values: Array, places: Array) -> None:
    if values.dtype.kind in "iu":
        words = values.astype(np.uint64)
        places[0::2], places[1::2] = words & np.uint64(2**32 - 1), words >> np.uint64(32)
    else:
        places.view(np.complex128)[...] = values


def _unpack(places: Array, values: Array) -> None:
    if values.dtype.kind in "iu":
        words = places.astype(np.uint64)
        values[...] = words[0::2] + (words[1::2] << np.uint64(32))
    else:
        with np.errstate(over="ignore", under="ignore"):
            values[...] = places.view(np.complex128) if values.dtype.kind == "c" else places[0::2]


class _SumInFlight:
    def __init__(self, comm: _core.Comm, given: str, source: Array, out: Array) -> None:
        self._comm, self._given = comm, given
        source, out = np.asarray(source).reshape(-1), np.asarray(out).reshape(-1)
        self._header = np.zeros(_VALUES + 2 * _MOST_IN_HEADER)
        self._places = self._header[_VALUES : _VALUES + 2 * source.size]
        self._out = out if source.size <= _MOST_IN_HEADER else None
        if self._out is not None:
            _pack(source, self._places)
            source = out = out[:0]
        self._hashes = [
            _hash(given),
            _hash(f"{source.nbytes} in {source.real.itemsize}") if source.size else 0,
        ]
        self._header[:_VALUES] = self._hashes
        self._first, self._second = comm.start_sums(self._header, source, out)

    def test(self) -> bool:
        if not self._first.test():
            return False
        self._read_header()
        return self._second.test()

    def finish(self) -> None:
        self._first.finish()
        self._read_header()
        self._second.finish()

    def cancel(self) -> None:
        self._first.cancel()
        self._second.cancel()

    def _read_header(self) -> None:
        comm = self._comm
        if self._header[_SECOND_SUM] != self._hashes[_SECOND_SUM] * comm.size():
            _core.leave_out_of_step(comm, False, f"the ranks gave {_CALL} arrays of different sizes")
            _core.hurry_at_exit()
        if self._header[_ARRAY] != self._hashes[_ARRAY] * comm.size():
            raise _core.Error(
                f"{_CALL}: data is {self._given} on rank {comm.rank()}, but another rank's differs or was "
                "refused; give every rank the same dtype and shape"
            )
        if self._out is not None:
            _unpack(self._places, self._out)


class PendingSum(Pending[_SumInFlight]):
    """A sum in flight, which keeps its array alive. Leaving `with` finishes it."""

    __slots__ = ("_out",)

    def __init__(self, _held: _SumInFlight, _out: Array) -> None:
        super().__init__(_held, None)
        self._out = _out

    def result(self) -> Array:
        """Finishes the sum, and returns the array that holds it."""
        self.finish()
        if self._state == "cancelled":
            raise _core.Error("PendingSum.result: the sum was cancelled, so it has no result; start another")
        return self._out


def _arrays_of(data: Any, out: AnyArray | None) -> tuple[Array, Array]:
    if isinstance(data, int | float | complex | np.generic):
        data = np.array(exact_float(_CALL, "data", data) if isinstance(data, int) else data)
    source = dense(_CALL, "data", data)
    checked_dtype(_CALL, source.dtype, "iufc")
    if out is None:
        return source, np.empty_like(source)
    check_like(_CALL, "out", out := output(_CALL, "out", out), source)
    if not out.flags.c_contiguous:
        raise ValueError(f"{_CALL}: out is not contiguous in the order of C; give one that is, or none")
    return source.copy() if source is not out and np.may_share_memory(source, out) else source, out


def start(comm: _core.Comm, data: Any, out: AnyArray | None) -> PendingSum:
    try:
        source, result = _arrays_of(data, out)
    except Exception:
        # The other ranks' headers need this one's, or they would take that of its next sum.
        with contextlib.suppress(_core.Error):
            PendingSum(_SumInFlight(comm, "refused", np.zeros(0), np.zeros(0)), np.zeros(0)).finish()
        raise
    return PendingSum(_SumInFlight(comm, describe(source), source, result), result)
