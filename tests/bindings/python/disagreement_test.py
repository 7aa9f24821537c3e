"""The last rank gives something else than the others. All raise, and the next call is right."""

import warnings

import haloport as hp
import numpy as np
from support import raises, rank, same, size, world

odd = rank == size - 1
REDUCTIONS = (
    world.sum,
    world.min,
    world.max,
    world.exclusive_scan,
    lambda data: world.start_sum(data).result(),
)


def check_in_step():
    same(world.sum(np.arange(3) + rank), size * np.arange(3) + sum(range(size)))
    assert world.start_sum(rank).result() == sum(range(size))


def test_arrays_of_other_dtypes_or_shapes():
    weighted = np.bincount(np.arange(0 if odd else 6), None if odd else np.full(6, 0.5), minlength=6)
    others = [np.zeros(6, np.float32), np.zeros(5), np.zeros(0), np.zeros((2, 3)), 0.0]
    for reduce in REDUCTIONS:
        with raises(hp.Error, "int64" if odd else "float64"):
            reduce(weighted)
        for other in others:
            with raises(hp.Error, "data is .*; give every rank the same"):
                reduce(other if odd else np.ones(6))
        with raises(hp.Error, "data is"):
            reduce(np.ones(5000, np.int64 if odd else np.float64))
        check_in_step()
    with raises(hp.Error, "a Located"):
        world.max(hp.Located(1.0, rank) if odd else 1.0)
    with raises(hp.Error, r"the shape is \(3,\) on rank"):
        world.any(np.ones(2 + odd, bool))
    with raises(hp.Error, "the dtype is int64 on rank"):
        world.scatter(np.ones(size), np.zeros(1, np.int64 if odd else np.float64))
    with raises(TypeError if odd else hp.Error, "root's shape and dtype"):
        world.broadcast(np.ones(2, np.int64 if odd else np.float64))
    check_in_step()


def test_other_calls_or_roots():
    with raises(hp.Error, "the call is Comm.max on rank .* but Comm.sum on rank 0"):
        (world.max if odd else world.sum)(1.0)
    with raises(hp.Error, "the call is Comm.barrier"):
        world.barrier() if odd else world.all_gather(1)
    for call in (world.broadcast, world.gather):
        with raises(hp.Error, "the root is 1 on rank"):
            call(rank, int(odd))
    check_in_step()


def test_exact_sums_promote():
    third = np.float32(1 / 3)
    assert world.exact_sum(np.array([third] if odd else [2.0**-40])) == float(third) + (size - 1) * 2.0**-40
    local = hp.ExactSum(np.complex64 if odd else np.float64)
    local += 1j if odd else 1 + 2.0**-40
    assert world.exact_sum(local) == (size - 1) * (1 + 2.0**-40) + 1j


def test_an_argument_that_one_rank_refuses():
    grid = hp.Grid(world, cells=(2 * size,))
    u = hp.Field(grid, ghosts=1)
    processes = hp.ProcessGrid(world, (size, 1))
    matrix = hp.Matrix(processes, rows=4, cols=4)
    array, half = np.ones(2), np.ones(2, np.float16)
    for call, good, bad in [
        *((reduce, array, half) for reduce in REDUCTIONS),
        (world.sum, 1, "one"),
        (world.any, True, [True]),
        (world.exact_sum, array, np.ones(2, int)),
        (lambda b: world.exact_dot(array, b), array, half),
        (lambda out: world.sum(array, out), array.copy(), half),
        (lambda data: world.broadcast(data, size - 1), None, (i for i in ())),
        (lambda piece: world.scatter(np.ones(2 * size), piece), array, half),
        (world.all_gather, 1, (i for i in ())),
        (world.split, 0, "all"),
        (lambda cells: hp.Grid(world, cells), (4,), (4.0,)),
        (lambda name: hp.Halo(u, name=name), "u", 1),
        (lambda dtype: hp.ring(world, 1, dtype=dtype), float, np.float16),
        (lambda b: hp.dot(u, b), u, array),
        (lambda target: hp.redistribute(u, target), u.copy(), array),
        (lambda whole: hp.scatter(whole, u, size - 1), None, half),
        (lambda distance: hp.shift_rows(matrix, distance), 1, 1.5),
        (lambda data: processes.column().sum(data), array, half),
    ]:
        with raises(TypeError if odd else hp.Error, "." if odd else f"on rank {size - 1}|was refused"):
            call(bad if odd else good)
    check_in_step()


def test_fields_of_other_dtypes():
    grid = hp.Grid(world, cells=(2 * size,))
    u = hp.Field(grid, ghosts=1, dtype=np.int64 if odd else np.float64)
    for call in (hp.sum, hp.max, hp.gather, hp.Halo, lambda u: hp.dot(u, u)):
        with raises(hp.Error, "int64 on rank"):
            call(u)
    with raises(hp.Error, "int64"):
        hp.redistribute(u, u.copy())
    with raises(hp.Error, "bool on rank"):
        hp.ring(world, 1, dtype=bool if odd else np.uint8)


def test_transfers():
    for comm in (world, hp.ProcessGrid(world, (1, size)).row()):
        for other, kind in (
            (np.zeros(6, np.int64), hp.Error),
            (np.zeros((2, 3)), hp.Error),
            ([0], TypeError),
        ):
            data = other if odd else np.ones(6)
            for source, target in ((0, size - 1), (size - 1, 0)):
                if rank in (source, target):
                    with raises(kind if odd else hp.Error, "give both the same|refused|NumPy array"):
                        comm.transfer(source, target, data)
                    same(data, 0 if odd else 1)
        data = np.full(6, rank)
        comm.transfer(size - 1, 0, data)
        same(data, size - 1 if rank == 0 else rank)


def test_shifts():
    ring = hp.ProcessGrid(world, (size,), periodic=True)
    for other, kind in ((np.zeros(2, np.int64), hp.Error), (np.zeros(2, np.float16), TypeError)):
        data = other if odd else np.full(2, rank + 1.0)
        if rank in (0, size - 2, size - 1):
            with raises(kind if odd else hp.Error, "give both the same|refused|float16"):
                ring.shift(0, 1, data)
            same(data, 0 if odd else rank + 1)
        else:
            ring.shift(0, 1, data)
            same(data, rank)
    data = np.full(2, rank)
    ring.shift(0, 1, data)
    same(data, (rank - 1) % size)


def test_a_sum_that_one_rank_never_finishes():
    pending = world.start_sum(1.0)
    if odd:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            del pending
    else:
        pending.finish()
    with raises(hp.Error, "start_sum .* was never finished"):
        world.sum(1)
    check_in_step()
