"""Broadcasts of arrays, and of whatever can be pickled."""

import pickle
from typing import Any

import numpy as np

from . import _core
from ._arguments import integer
from ._arrays import check_plain, checked_dtype, deliver, dense, output
from ._numbers import MIN

_CALL = "Comm.broadcast"


def _check_target(rank: int, target: object, layout: object) -> None:
    array = output(_CALL, "data", target)
    if layout != (array.shape, array.dtype):
        raise TypeError(
            f"{_CALL}: rank {rank}'s data is not of the root's kind; give an array of the root's shape and "
            "dtype, or None"
        )


def _layout_for_targets(thing: object) -> object:
    """The shape and dtype of the arrays that can take a pickled `thing`, if any can."""
    if not isinstance(thing, np.ndarray):
        return None
    try:
        check_plain(_CALL, "data", thing)
    except TypeError:
        return None
    return thing.shape, thing.dtype


def run(comm: _core.Comm, data: Any, root: int) -> Any:
    rank, size = comm.rank(), comm.size()
    refusal = None
    with _core.Collective(comm, _CALL, several_steps=True) as collective:
        collective.same("the root is", str(integer("root", root)))
        is_root, pickled = rank == root, b""
        if is_root and _layout_for_targets(data) is not None and not np.ma.isMaskedArray(data):
            checked_dtype(_CALL, data.dtype)
            payload = dense(_CALL, "data", data)
            pickled = pickle.dumps((True, (data.shape, data.dtype), b""))
        elif is_root:
            pickled = pickle.dumps(
                (False, _layout_for_targets(data), pickle.dumps(data, pickle.HIGHEST_PROTOCOL))
            )

        length = np.array(len(pickled), np.int64)
        comm.broadcast(length, root)
        header = np.frombuffer(pickled, np.uint8) if is_root else np.empty(int(length), np.uint8)
        comm.broadcast(header, root)
        is_array, layout, pickled = pickle.loads(header.data)

        in_place = not is_root and isinstance(data, np.ndarray)
        try:
            if in_place:
                _check_target(rank, data, layout)
            if is_array and not is_root:
                payload = np.empty(*layout)
        except (TypeError, ValueError, MemoryError) as error:
            refusal = error
        (first_to_refuse,) = comm.reduce_floats(MIN, [size if refusal is None else rank])
        if is_array and first_to_refuse == size:
            comm.broadcast(payload, root)

    if refusal is not None:
        raise refusal
    if first_to_refuse < size:
        raise _core.Error(
            f"{_CALL}: rank {int(first_to_refuse)} cannot take the root's data; there, give a writable array "
            "of the root's shape and dtype, or None"
        )
    if is_root:
        return data
    result = payload if is_array else pickle.loads(pickled)
    return deliver(result, data) if in_place else result
