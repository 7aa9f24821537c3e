"""Broadcasts of arrays, and of whatever can be pickled."""

import pickle
from typing import Any

import numpy as np

from . import _core
from ._arguments import integer
from ._arrays import NAMES, Array, deliver, dense, output, readable
from ._numbers import MIN

_CALL = "Comm.broadcast"


def _target(rank: int, given: object, layout: object) -> Array:
    array = readable(_CALL, "data", given)
    if array.dtype in NAMES or not array.flags.writeable:
        output(_CALL, "data", array)
    if layout != (array.shape, array.dtype):
        raise TypeError(
            f"{_CALL}: rank {rank}'s data is not of the root's kind; give an array of the root's shape and "
            "dtype, or None"
        )
    return array


def _elements(thing: object) -> Array | None:
    """What an array on another rank would get, if it can."""
    try:
        return readable(_CALL, "data", thing)
    except TypeError:
        return None


def _is_target(thing: object) -> bool:
    """Another library's array that cannot be written counts as None."""
    return isinstance(thing, np.ndarray) or (
        (array := _elements(thing)) is not None and array.flags.writeable
    )


def _shared(comm: _core.Comm, pickled: bytes, root: int) -> Any:
    """The root's bytes."""
    length = np.array(len(pickled), np.int64)
    comm.broadcast(length, root)
    shared = np.frombuffer(pickled, np.uint8) if comm.rank() == root else np.empty(int(length), np.uint8)
    comm.broadcast(shared, root)
    return shared.data


def run(comm: _core.Comm, data: Any, root: int) -> Any:
    rank, size = comm.rank(), comm.size()
    refusal, target, header, pickled = None, None, b"", b""
    with _core.Collective(comm, _CALL, several_steps=True) as collective:
        collective.same("the root is", str(integer("root", root)))
        if is_root := rank == root:
            elements = _elements(data)
            layout = None if elements is None else (elements.shape, elements.dtype)
            as_array = elements is not None and elements.dtype in NAMES and not np.ma.isMaskedArray(data)
            if as_array:
                payload = dense(_CALL, "data", elements)
            else:
                pickled = pickle.dumps(data, pickle.HIGHEST_PROTOCOL)
            header = pickle.dumps((as_array, not isinstance(data, np.ndarray), layout, pickled))
        as_array, is_foreign, layout, pickled = pickle.loads(_shared(comm, header, root))

        # Another library's array keeps its type, by being pickled, unless every rank has an array for it.
        if as_array and is_foreign and not comm.reduce_floats(MIN, [float(is_root or _is_target(data))])[0]:
            as_array = False
            try:
                pickled = pickle.dumps(data, pickle.HIGHEST_PROTOCOL) if is_root else b""
            except Exception as error:
                refusal = error
            pickled = _shared(comm, pickled, root)
        try:
            if not is_root and _is_target(data):
                target = _target(rank, data, layout)
            if as_array and not is_root:
                payload = np.empty(*layout)
        except (TypeError, ValueError, MemoryError) as error:
            refusal = error
        (first_to_refuse,) = comm.reduce_floats(MIN, [size if refusal is None else rank])
        if as_array and first_to_refuse == size:
            comm.broadcast(payload, root)

    if refusal is not None:
        raise refusal
    if first_to_refuse == root:
        raise _core.Error(
            f"{_CALL}: the root's array cannot be pickled; give every rank an array to write to"
        )
    if first_to_refuse < size:
        raise _core.Error(
            f"{_CALL}: rank {int(first_to_refuse)} cannot take the root's data; there, give a writable array "
            "of the root's shape and dtype, or None"
        )
    if is_root:
        return data
    result = payload if as_array else pickle.loads(pickled)
    if target is None:
        return result
    deliver(readable(_CALL, "data", result), target)
    return data
