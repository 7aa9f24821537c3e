"""Arrays that go from one rank to another. The two ends first tell each other what they have."""

import zlib
from typing import cast

from . import _core
from ._arrays import Array, check_like, checked_dtype, deliver, dense, describe, output, target_for

NO_RANK = -1
_REFUSED = b"refused"


def _checksum(array: Array) -> bytes:
    return b"%08x" % zlib.crc32(describe(array).encode())


def _arrays_of(
    call: str, data: object, out: object, receives: bool, shift: bool
) -> tuple[Array, Array, Array]:
    """What the library reads, what it writes, and where that belongs."""
    read = dense(call, "data", data)
    checked_dtype(call, read.dtype)
    if not (receives or shift):
        return read, read, read
    out = output(call, "data", data) if out is None else output(call, "out", out)
    check_like(call, "out", out, read, any_shape=shift)
    return read, target_for(out, read), out


def move(
    comm: _core.Comm, call: str, to: int, source: int, data: object, out: object, shift: bool = False
) -> None:
    """Sends `data` to the rank `to`, while `out` or else `data` gets that of the rank `source`."""
    rank = comm.rank()
    peers = sorted({to, source} - {NO_RANK, rank})
    refusal = None
    try:
        read, written, out = _arrays_of(call, data, out, source != NO_RANK, shift)
        # What is sent and what is expected. The checksums come first, since a long note is cut.
        own = b"|".join((_checksum(read), _checksum(out), describe(read).encode(), describe(out).encode()))
    except Exception as error:
        refusal, own = error, _REFUSED

    with _core.Transfer(comm, call, shift) as transfer:
        notes = {
            peer: (note + b"|||").decode().split("|")
            for peer, note in zip([*peers, rank], [*transfer.swap_notes(peers, own), own], strict=True)
        }
        # In a shift, a pair that agrees goes on, whatever the other pair has.
        pairs = (rank, to), (source, rank)
        differing = [(a, b) for a, b in pairs if NO_RANK not in (a, b) and notes[a][0] != notes[b][1]]
        if refusal is None:
            to, source = (
                NO_RANK if pair in differing else peer for pair, peer in zip(pairs, (to, source), strict=True)
            )
            transfer.move(to, read, source, written.copy() if differing else written)

    if refusal is not None:
        raise refusal
    for sender, receiver in differing:
        for peer in (sender, receiver):
            if notes[peer][0] == _REFUSED.decode():
                raise _core.Error(f"{call}: the arguments of rank {peer} were refused; see its error")
        raise _core.Error(
            f"{call}: data is {notes[sender][2]} on rank {sender}, but rank {receiver} has room for "
            f"{notes[receiver][3] or 'another'}; give both the same"
            + ", or use shifted"
            * call.endswith("shift")
        )
    deliver(written, cast(Array, out))
