import sys

import haloport as hp
import haloport.numba
import numba
import numpy as np
from support import interrupted, number, raises, rank, same, size, world, wrapped

grid = hp.Grid(world, cells=(7, 5), periodic=True)


def test_exchanges():
    @numba.njit(nogil=True)
    def run(halo, u, v):
        halo.exchange(u)
        u, v = v, u
        u.array[1, 1] = -5
        pending = halo.start(u)
        pending.test()
        pending.finish()
        return u

    u = hp.Field(grid, ghosts=1)
    u.fill(number)
    v, twin, halo = u.copy(), u.copy(), hp.Halo(u)
    references = [sys.getrefcount(x) for x in (halo, u, v)]
    assert run(halo, u, v) is v
    assert references == [sys.getrefcount(x) for x in (halo, u, v)]
    same(u.array, number(*wrapped(u)))
    twin.array[1, 1] = -5
    halo.exchange(twin)
    same(v.array, twin.array)
    with raises(hp.Error, "^Halo.*ghosts"):
        run(halo, hp.Field(grid, ghosts=2), v)


def test_accumulations():
    @numba.njit
    def run(halo, u, v):
        halo.accumulate((u, v))
        halo.start_accumulate((u, v), how="max").finish()
        halo.exchange(u, v)

    fields = [hp.Field(grid, ghosts=1), hp.Field(grid, ghosts=2, dtype=np.int32, order="column_major")]
    for u in fields:
        u.array[...] = np.arange(u.array.size).reshape(u.array.shape) % 7 - world.rank - 3
    twins, halo = [u.copy() for u in fields], hp.Halo(fields)
    run(halo, *fields)
    run.py_func(halo, *twins)
    for u, twin in zip(fields, twins, strict=True):
        same(u.array, twin.array)


@numba.njit
def start_and(halo, u, finish, cancel):
    pending = halo.start(u)
    while finish and not pending.test():
        pass
    if cancel:
        pending.cancel()


def test_an_exchange_that_is_not_finished():
    u = hp.Field(grid, ghosts=1)
    halo = hp.Halo(u)
    start_and(halo, u, False, True)
    u.fill(number)
    start_and(halo, u, True, False)
    same(u.array, number(*wrapped(u)))
    start_and(halo, u, False, False)
    with raises(hp.Error, "still in flight"):
        start_and(halo, u, True, False)


def test_an_interrupt():
    u = hp.Field(grid, ghosts=1)
    halo = hp.Halo(u)
    start_and(halo, u, True, False)
    if rank == 0 and size > 1:
        with interrupted():
            start_and(halo, u, True, False)
        with raises(hp.Error, "out of step"):
            halo.exchange(u)
    world.barrier()
