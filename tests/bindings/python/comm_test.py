import contextlib
import math
import sys
import tempfile
import threading
import time
from fractions import Fraction
from pathlib import Path

import haloport as hp
import numpy as np
from support import raises, rank, same, size, world

RANKS = range(size)


def test_world():
    assert hp.world() is world and hp.Comm(world) == world and "mpi4py" not in sys.modules
    assert world.route(rank) == "self"
    with raises(TypeError, "communicator is of type int"):
        hp.Comm(0)
    with raises(ValueError, "'serialized'"):
        hp.world(threads="many")


def test_split():
    part = world.split(rank % 2, -rank)
    assert part.all_gather(rank) == [r for r in reversed(RANKS) if r % 2 == rank % 2]
    first = world.split(0 if rank == 0 else -1)
    assert bool(first) == (rank == 0)
    if not first:
        with raises(hp.Error, "Comm is empty"):
            first.barrier()
    ensemble = hp.Ensemble(world, size)
    assert (ensemble.instance, ensemble.instances, ensemble.comm.size) == (rank, size, 1)


def test_numbers():
    for value in (lambda r: -(2**62) + r, lambda r: r + 0.5, lambda r: r * 1j + 1, lambda r: np.float32(r)):
        assert world.sum(value(rank)) == sum(map(value, RANKS))
        assert world.exclusive_scan(value(rank)) == sum(map(value, range(rank)))
    assert type(world.sum(1)) is int and type(world.max(1)) is int and type(world.sum(1.0)) is float
    assert (world.min(2**62 + 1 + rank), world.max(2**62 + rank)) == (2**62 + 1, 2**62 + size - 1)
    assert math.isnan(world.min(math.nan if rank == size - 1 else 1.0))
    assert world.max(hp.Located(rank % 2, rank)) == ((1, 1) if size > 1 else (0, 0))
    assert world.any(rank == size - 1) is True and world.all(rank > 0) is False
    with raises(TypeError, "of type list"):
        world.sum([1, 2])
    with raises(OverflowError, "64 bits"):
        world.sum(2**64)


def test_an_int_on_one_rank_and_floats_on_others():
    mine = sum([0.25] * rank)
    assert world.sum(mine) == 0.25 * sum(RANKS)
    assert (world.min(mine), world.max(mine)) == (0, 0.25 * (size - 1))


def test_arrays_in_an_order_that_differs_by_rank():
    base = np.arange(6).reshape(2, 3)
    for dtype in ["i1", "u2", "i4", "i8", "f4", "f8", "c8", "c16"]:
        mine = np.array(base * (rank + 1), dtype, order="CF"[rank % 2])
        total = base * sum(r + 1 for r in RANKS)
        same(world.sum(mine), total)
        same(world.exclusive_scan(mine), base * sum(r + 1 for r in range(rank)))
        if mine.dtype.kind != "c":
            same(world.max(mine), base * size)
            same(world.min(mine), base)
        with world.start_sum(mine) as pending:
            same(pending.result(), total)
        assert world.sum(mine, out=mine) is mine and mine.dtype == dtype
        same(mine, total)
    same(world.any(np.arange(size + 1) == rank), [True] * size + [False])
    same(world.all(np.arange(size + 1) != rank), [False] * size + [True])
    assert world.start_sum(rank).result() == sum(RANKS)
    assert world.sum(np.zeros(0)).shape == (0,)
    with raises(TypeError, "complex128; give integers"):
        world.min(np.zeros(2, complex))
    with raises(ValueError, r"shape \(3,\), but needs \(2,\)"):
        world.sum(np.zeros(2), np.zeros(3))


def test_exact_sums():
    def terms(r):
        return [1e100 * (r + 1), 0.1 * (r + 1), -1e100 * (r + 1)] * r

    everything = [term for r in RANKS for term in terms(r)]
    assert world.exact_sum(terms(rank)) == world.exact_sum(np.array(terms(rank))) == math.fsum(everything)
    assert world.exact_dot(terms(rank), terms(rank)) == float(sum(Fraction(x) ** 2 for x in everything))
    assert world.exact_dot(np.array([1j]), np.array([2j])) == 2 * size
    local = hp.ExactSum()
    for term in (1e100, rank, -1e100):
        local += term
    local += local
    assert local.value == 2 * rank and world.exact_sum(local) == 2 * sum(RANKS)
    with raises(TypeError, "float32, but the sum float64"):
        local.add(np.zeros(2, np.float32))


def test_broadcast_gather_and_scatter():
    root = size - 1
    assert world.broadcast({"from": rank} if rank == root else None, root) == {"from": root}
    mine = np.array(np.arange(6).reshape(2, 3) + rank, order="CF"[rank % 2])
    assert world.broadcast(mine, root) is mine
    same(mine, np.arange(6).reshape(2, 3) + root)
    assert world.gather(rank * 1.5, root) == ([r * 1.5 for r in RANKS] if rank == root else [])
    for r, piece in enumerate(world.all_gather(np.full((rank, 2), rank))):
        same(piece, np.full((r, 2), r))
    piece = world.scatter(np.arange(sum(RANKS)) if rank == root else None, np.zeros(rank, int), root)
    same(piece, np.arange(rank) + sum(range(rank)))
    with raises(hp.Error, "root"):
        world.gather(1, size)


def test_ranks_that_have_nothing_to_give():
    table = np.arange(6, dtype=np.int16).reshape(2, 3)
    same(world.broadcast(table if rank == 0 else None), table)
    assert world.exact_sum([1j * r for r in range(rank)]) == 1j * sum(sum(range(r)) for r in RANKS)
    assert world.exact_sum(np.ones(3, np.float32) if rank == 0 else []) == 3

    grid = hp.Grid(world, cuts=[[0] * size + [2]])
    u = hp.Field(grid, np.zeros((grid.owned.volume, 2, 3), order="F"))
    u.fill(lambda i, a, b: 100 * i + 10 * a + b)
    whole = hp.gather(u)
    if rank == 0:
        same(whole, np.fromfunction(lambda i, a, b: 100 * i + 10 * a + b, (2, 2, 3)))


def test_a_turn_that_raises_strands_nobody():
    turns = []
    with contextlib.suppress(ZeroDivisionError):
        world.in_turn(lambda: turns.append(1 / rank))
    assert world.sum(len(turns)) == size - 1


def test_transfers():
    data, out = np.arange(4.0) + rank, np.zeros(8)[::2]
    world.transfer(0, size - 1, data, out)
    same(out, np.arange(4.0) if rank == size - 1 else 0)
    assert world.pass_token([], lambda seen: [*seen, rank]) == list(range(rank or size))
    turns = []
    world.in_turn(lambda: turns.append(rank))
    assert turns == [rank]
    line = hp.ProcessGrid(world, (size,))
    assert line.shift(0, 1, data) == (rank > 0)
    same(data, np.arange(4.0) + max(rank - 1, 0))


def test_ports():
    ring = hp.ring(world, 8, dtype=np.int32)
    for turn in range(3):
        for number, port in enumerate(ring):
            port.buffer[: turn + 1] = 10 * rank + number
            port.send(turn + 1)
        for _ in ring:
            number = ring.wait_any()
            peer = ring[number].peer
            assert peer == ((rank + (-1, 1)[number]) % size, 1 - number) and ring[number].test()
            assert ring[number].receive().tolist() == [10 * peer.rank + peer.port] * (turn + 1)
    assert len(hp.fan(world, 1)) == (size - 1 if rank == 0 else 1)
    assert len(hp.torus(hp.ProcessGrid(world, (0, 0)), 1)) == 4
    (nowhere,) = hp.Ports(world, 2, [hp.Wire(hp.no_rank)])
    buffer = nowhere.buffer
    nowhere.send(2)
    assert not buffer.flags.writeable and not nowhere.present
    with raises(hp.Error, r"call receive\(\) first"):
        _ = nowhere.buffer
    assert nowhere.receive().size == 0


def test_a_view_outlives_its_ports():
    ring = hp.ring(world, 1 << 17)
    for port in ring:
        port.buffer[:] = rank
        port.send(port.capacity)
    views = [port.receive()[1:] for port in ring]
    del ring, port
    for _ in range(3):
        for port in hp.ring(world, 1 << 17):
            port.buffer[:] = -1
    same(views[0], (rank - 1) % size)


def test_a_waiting_thread_lets_others_run_and_collect():
    garbage = [hp.ring(world, 1)]
    with tempfile.TemporaryDirectory() as folder:
        # The others join the barrier only after rank 0's main thread has run while its other thread waits.
        sign = Path(world.broadcast(folder)) / "sign"
        thread = threading.Thread(target=world.barrier)
        while rank > 0 and not sign.exists():
            time.sleep(0.005)
        thread.start()
        thread.join(0.05)
        garbage.clear()
        if rank == 0:
            sign.touch()
        thread.join()


def test_threads_take_turns():
    totals = []
    threads = [
        threading.Thread(target=lambda: totals.extend(world.sum(1) for _ in range(50))) for _ in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert totals == [size] * 150
