"""Arrays and numbers count as Python means them, or are refused."""

import contextlib
import ctypes
import platform
from collections import deque
from fractions import Fraction

import haloport as hp
import numpy as np
from numpy.lib.stride_tricks import as_strided
from support import raises, rank, same, size, world

grid = hp.Grid(world, cells=(3 * size,))
processes = hp.ProcessGrid(world, (size, 1))
BIG = 2**53


def masked(*values):
    return np.ma.masked_equal(np.array(values, float), 1e20)


class Variable:
    """Not an array, but reads as a masked one."""

    def __array__(self, dtype=None, copy=None):
        return masked(1, 1e20, rank)


class Quantity(np.ndarray):
    def __array_ufunc__(self, *_, **__):
        return NotImplemented


def test_exact_sums_leave_out_masked_elements():
    expected = size + sum(range(size))
    for terms in (
        masked(1, 1e20, rank),
        Variable(),
        [masked(1, 1e20), [0, rank]],
        deque([1, np.ma.masked, rank]),
        [Variable()],
    ):
        assert world.exact_sum(terms) == expected
        local = hp.ExactSum()
        local += terms
        assert local.value == 1 + rank
    assert world.exact_dot(masked(2, 1e20, 3, rank), masked(1, 5, 1e20, 1)) == size + expected
    assert world.exact_sum(np.ma.masked) == 0


def test_other_calls_refuse_masks_and_units():
    u = hp.Field(grid)
    matrix = hp.Matrix(processes, rows=size, cols=3, block_rows=1)
    calls = [
        world.sum,
        world.max,
        world.any,
        world.exclusive_scan,
        world.start_sum,
        lambda array: world.sum(np.ones(3), array),
        lambda array: world.scatter(np.ones(3 * size), array),
        lambda array: world.transfer(0, size - 1, array),
        lambda array: processes.shift(0, 1, array),
        lambda array: hp.Field(grid, array),
        lambda array: hp.Field(grid, factors=array[1:2]),
        lambda array: hp.Matrix(processes, array[None], rows=size, cols=3, block_rows=1),
        lambda array: u.fill(lambda _: array),
        lambda array: u.__setitem__(u.local, array),
        u.fill,
        matrix.fill,
        hp.Wall.constant,
        hp.Wall.mirror,
    ]
    for array, cause in ((masked(1, 1e20, 3), "masked"), (np.ones(3).view(Quantity), "units")):
        for call in calls:
            with raises(TypeError, cause):
                call(array)
        with raises(TypeError if rank == 0 else hp.Error, cause):
            hp.scatter(array.repeat(size), u)
    with raises(TypeError, "units"):
        world.exact_sum([np.ones(3).view(Quantity)])
    with raises(TypeError, "masked"):
        hp.Field(grid, masked(1, 2, 3))
    same(world.sum(masked(1, 2, rank)), [size, 2 * size, sum(range(size))])


def test_pickles_keep_masks():
    for array in (
        world.broadcast(masked(1, 1e20) if rank == 0 else None),
        *world.all_gather(masked(1, 1e20)),
    ):
        assert array.tolist() == [1, None]
    if size > 1:
        with raises(hp.Error if rank == 0 else TypeError, "root's shape and dtype"):
            world.broadcast(masked(1, 1e20) if rank == 0 else np.zeros(2))


def test_exact_sums_of_numbers_that_a_float_cannot_hold():
    for terms in (
        [BIG + 1, -BIG],
        [BIG + 1, -float(BIG)],
        (2**200 + 1, -(2**200)),
        [np.int64(BIG + 1), -BIG],
    ):
        assert world.exact_sum(terms) == size
    assert world.exact_sum([[2**64 - 1], [2 - 2**64]]) == world.exact_sum(
        range(-BIG - 3, BIG + 5, 2 * BIG + 7)
    )
    assert world.exact_sum([BIG + 1, 1j, -BIG]) == size * (1 + 1j)
    assert world.exact_dot([BIG + 1, BIG], [BIG + 1, -BIG - 2]) == size
    assert world.exact_dot(np.array([3, 3], np.float32), [BIG + 1, -BIG]) == 3 * size
    assert world.exact_dot([BIG + 3, 1], [np.inf, 1]) == np.inf
    single = hp.ExactSum(np.float32)
    for term in (1 + 2.0**-30, np.float64(2.0**-31 - 1), 2**24 + 1, -(2**24) - 1.0):
        single += term
    assert single.value == 3 * 2.0**-31
    assert world.exact_sum([1 + 2.0**-30] if rank == 0 else []) == 1 + 2.0**-30
    assert world.exact_sum([np.float16(0.1)]) == size * float(np.float16(0.1))
    for terms in ([np.longdouble(1) / 3], np.longdouble(1), [Fraction(1, 3)], ["1"], np.ones(2, ">f8")):
        with raises(TypeError, "give|byte order"):
            world.exact_sum(terms)
    with raises(OverflowError, "beyond float64"):
        world.exact_sum([2**1024])


def test_reductions_of_large_integers():
    assert world.max(BIG + 1 if rank == 0 else float(BIG)) == BIG + 1
    assert world.min(-BIG - 1 if rank == 0 else 0.5) == -BIG - 1
    assert world.max(np.inf if rank == 0 else BIG + 1) == np.inf
    for call in (world.start_sum, lambda value: world.max(hp.Located(value, rank))):
        with raises(ValueError, "float64, which cannot hold it"):
            call(BIG + 1)
    for dtype in (np.int8, np.int64, np.uint64):
        limits = np.iinfo(dtype)
        for count in (1, 100):
            mine = np.array([limits.max - rank, limits.min + rank] * count, dtype)
            same(world.start_sum(mine).result(), np.sum(world.all_gather(mine), 0, dtype))


def test_fills_and_constants_fit_or_are_refused():
    def wall(dtype, values):
        u = hp.Field(grid, dtype=dtype, ghosts=1, components=2, walls=hp.Wall.constant(values))
        hp.Halo(u).exchange(u)
        return world.broadcast(u.array[0].tolist())

    def filled(dtype, values):
        u = hp.Field(grid, dtype=dtype, components=2)
        u.fill(values)
        return u.array[0].tolist()

    for write in (wall, filled):
        assert write(np.int64, [BIG + 1, 2.0]) == [BIG + 1, 2]
        assert write(np.uint64, [2**64 - 1, 1.0]) == [2**64 - 1, 1]
        assert write(np.float32, [0.1, 2**70]) == [float(np.float32(0.1)), 2.0**70]
        assert write(np.float64, np.array([1, 2], ">f4")) == write(np.int8, np.float16([1, 2])) == [1, 2]
        for dtype, values in (
            (np.int64, [1, 0.5]),
            (np.int64, 2.0**63),
            (np.int32, np.nan),
            (np.int8, np.array([1, 300])),
            (np.uint8, -1),
            (np.float32, 1e300),
            (np.float64, np.array([1, 1j])),
        ):
            with raises(ValueError, f"which {np.dtype(dtype)} cannot hold"):
                write(dtype, values)
    with raises(ValueError, "float64 cannot hold"):
        hp.Matrix(processes, rows=size, cols=1, block_rows=1).fill(lambda i, j: 1j + i)


def test_a_plain_subclass_is_broadcast_as_an_array():
    class Local(np.ndarray):
        pass

    got = world.broadcast((np.arange(3) + 5).view(Local) if rank == 0 else None)
    assert got.tolist() == [5, 6, 7]


def test_elements_that_share_memory():
    repeated = as_strided(np.arange(3.0), (2, 3), (0, 8))
    sliding = as_strided(np.arange(4.0), (2, 3), (8, 8))
    table = hp.Grid(world, cells=(2 * size, 3), ranks=(size, 1))
    for array in (repeated, sliding):
        same(world.sum(array), size * array)
        for call in (
            lambda out: world.sum(np.ones((2, 3)), out),
            lambda out: world.scatter(np.ones(6 * size), out),
            lambda out: processes.shift(0, 1, out),
        ):
            with raises(ValueError, "elements overlap"):
                call(array)
        with raises(hp.Error, "overlap|repeats"):
            hp.Field(table, array)
    with raises(ValueError if rank == 0 else hp.Error, "elements overlap"):
        hp.gather(hp.Field(grid), as_strided(np.zeros(1), (3 * size,), (0,)))
    for count in (3, 200):
        both = np.arange(count + 1.0)
        same(world.start_sum(both[:-1], both[1:]).result(), size * np.arange(count))


@contextlib.contextmanager
def subnormals_flushed():
    """What loading a library built with -ffast-math does: it sets two bits of the MXCSR register."""
    libm, before = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(before)
    libm.fesetenv((ctypes.c_uint32 * 8)(*before[:7], before[7] | 0x8040))
    try:
        yield
    finally:
        libm.fesetenv(before)


def test_subnormal_floats_in_a_process_that_flushes_them():
    if (platform.machine(), platform.libc_ver()[0]) != ("x86_64", "glibc"):
        return
    unit = 2.0**-149
    terms = np.array([1, 2, 3 + rank], np.uint32).view(np.float32)
    u, negated = hp.Field(grid, terms), -terms
    total = (6 * size + sum(range(size))) * unit
    with subnormals_flushed():
        assert terms[0].item() == 0
        assert world.exact_sum(terms) == hp.exact_sum(u) == world.exact_dot(negated, [-1, -1, -1]) == total
        assert world.exact_sum(terms[:2].view(np.complex64)) == size * unit * (1 + 2j)
        assert hp.max(u) == world.max(terms[2]) == (2 + size) * unit
