"""Rank 0 waits for ranks that come only once it has been interrupted, or never."""

import functools
import os
import signal
import tempfile
import threading
import time
from pathlib import Path

import haloport as hp
import numpy as np
from support import interrupted, raises, rank, same, size, world

last = size - 1


def on_rank_0(wait, again=None):
    if rank == 0:
        with interrupted():
            wait()
        if again:
            with raises(hp.Error, again):
                wait()
    world.barrier()


def press_ctrl_c_soon(seconds):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a launcher may have it ignored
    threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGINT)).start()


def test_ctrl_c():
    comm = world.split(0)
    if rank == 0:
        with raises(KeyboardInterrupt, ""):
            press_ctrl_c_soon(0.02)
            comm.barrier()
    world.barrier()


def test_collectives():
    for wait in (
        lambda comm, u: comm.sum(1.0),
        lambda comm, u: comm.sleeping_barrier(),
        lambda comm, u: comm.exclusive_scan(np.ones(100_000)),
        lambda comm, u: comm.broadcast(None, last),
        lambda comm, u: comm.gather(rank),
        lambda comm, u: comm.split(0),
        lambda comm, u: hp.Halo(u),
        lambda comm, u: hp.exact_sum(u),
        lambda comm, u: hp.gather(u),
    ):
        grid = hp.Grid(world.split(0), cells=(size,))
        on_rank_0(functools.partial(wait, grid.comm, hp.Field(grid)), "left .* halfway.* out of step")


def test_the_first_call_of_a_line():
    for wait in (lambda line: line.sum(1), lambda line: line.start_sum(1)):
        processes = hp.ProcessGrid(world, (size, 1))
        on_rank_0(functools.partial(wait, processes.column()), "out of step")
        assert processes.comm.sum(1) == size


def test_ranks_that_come_later_are_told():
    in_use = world.split(0)
    in_use.barrier()
    for comm in (in_use, world.split(0), hp.ProcessGrid(world, (size, 1)).column()):
        on_rank_0(functools.partial(comm.all_gather, rank))
        for cause in ("rank 0 was interrupted in Comm.all_gather", "halfway") if rank > 0 else ():
            with raises(hp.Error, cause):
                comm.all_gather(rank)
    on_rank_0(lambda: in_use.transfer(0, last, np.zeros(1)))
    if rank == last:
        with raises(hp.Error, "rank 0 was interrupted in Comm.transfer"):
            in_use.transfer(0, last, np.zeros(1))


def test_the_news_goes_round_a_ring():
    comm = world.split(0)
    on_rank_0(lambda: comm.in_turn(lambda: None))
    if rank > 0:
        with raises(hp.Error, "out of step"):
            comm.in_turn(lambda: None)
    world.barrier()


def test_transfers():
    data = np.zeros(100_000)
    for wait in (
        lambda processes: processes.comm.transfer(0, last, data),
        lambda processes: processes.comm.transfer(last, 0, data),
        lambda processes: processes.column().transfer(last, 0, data),
        lambda processes: processes.shift(0, 1, data),
        lambda processes: processes.comm.in_turn(lambda: None),
    ):
        processes = hp.ProcessGrid(world.split(0), (size, 1))
        on_rank_0(functools.partial(wait, processes), "transfers of this Comm are out of step")
        assert processes.comm.sum(1) == size


def test_exchanges():
    u = hp.Field(hp.Grid(world.split(0), cells=(size,), periodic=True), ghosts=1)
    for wait in (
        lambda halo: halo.exchange(u),
        lambda halo: halo.start(u).finish(),
        lambda halo: halo.accumulate(u),
    ):
        on_rank_0(functools.partial(wait, hp.Halo(u)), "out of step")


def test_started_calls():
    u = hp.Field(hp.Grid(world, cells=(size, size), ranks=(size, 1)))
    v = hp.Field(hp.Grid(world, cells=(size, size), ranks=(1, size)))
    plan = hp.Redistribution(u, v)
    on_rank_0(lambda: plan.run(u, v), "make a new plan")

    comm, out = world.split(0), np.zeros(200)
    pending = comm.start_sum(np.ones(200), out) if rank == 0 else None
    on_rank_0(lambda: pending.finish(), "an exception has ended it")
    if rank > 0:
        same(comm.start_sum(np.ones(200)).result(), size)
    assert comm.start_sum(rank).result() == sum(range(size))
    same(out, 0)


def test_ports_go_on():
    ring = hp.ring(world, 1)

    def send():
        for port in ring:
            port.buffer[0] = rank
            port.send(1)

    if rank == 0:
        send()
    on_rank_0(ring[0].receive)
    on_rank_0(ring.wait_any)
    if rank > 0:
        send()
    assert [port.receive()[0] for port in ring] == [(rank - 1) % size, (rank + 1) % size]


def test_a_wait_for_another_thread():
    with tempfile.TemporaryDirectory() as folder:
        sign = Path(world.broadcast(folder)) / "sign"
        thread = threading.Thread(target=world.barrier)
        while rank > 0 and not sign.exists():
            time.sleep(0.005)
        thread.start()
        if rank == 0:
            with raises(KeyboardInterrupt, ""):
                press_ctrl_c_soon(0.1)
                while True:
                    world.route(0)
            sign.touch()
        thread.join()
