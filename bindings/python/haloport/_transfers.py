"""Arrays that go from one rank to another. The two ends first tell each other what they have."""

import zlib

from . import _core
from ._arrays import Array, check_like, checked_dtype, deliver, dense, describe, output, target_for

NO_RANK = -1
_REFUSED = b"refused"
_CHECKSUM = 8  # digits, which open a note, since a long one is cut


def _note(array: Array) -> bytes:
    text = describe(array).encode()
    return b"%08x%s" % (zlib.crc32(text), text)


def _arrays_of(call: str, data: Array, out: Array | None, receives: bool) -> tuple[Array, Array, Array]:
    """What the library reads, what it writes, and where that belongs."""
    read = dense(call, "data", data)
    checked_dtype(call, read.dtype)
    if not receives:
        return read, read, read
    out = output(call, "data", data) if out is None else output(call, "out", out)
    check_like(call, "out", out, read)
    return read, target_for(out, read), out


def move(
    comm: _core.Comm,
    call: str,
    to: int,
    source: int,
    data: Array,
    out: Array | None,
    shift: bool = False,
) -> None:
    """Sends `data` to the rank `to`, while `out` or else `data` gets that of the rank `source`."""
    rank = comm.rank()
    peers = sorted({to, source} - {NO_RANK, rank})
    refusal = None
    try:
        read, written, out = _arrays_of(call, data, out, source != NO_RANK or shift)
        own = _note(read)
    except Exception as error:
        refusal, own = error, _REFUSED

    with _core.Transfer(comm, call, shift) as transfer:
        notes = dict(zip(peers, transfer.swap_notes(peers, own), strict=True))
        differing = [peer for peer in peers if notes[peer][:_CHECKSUM] != own[:_CHECKSUM]]
        if refusal is None:
            # In a shift, a peer that agrees with this rank goes on, whatever the other peer has.
            to, source = (NO_RANK if peer in differing else peer for peer in (to, source))
            transfer.move(to, read, source, read.copy() if differing else written)

    if refusal is not None:
        raise refusal
    for peer in differing:
        if notes[peer] == _REFUSED:
            raise _core.Error(f"{call}: the arguments of rank {peer} were refused; see its error")
        raise _core.Error(
            f"{call}: data is {describe(read)} on rank {rank} but {notes[peer][_CHECKSUM:].decode()} on rank "
            f"{peer}; give both the same"
        )
    assert out is not None
    deliver(written, out)
