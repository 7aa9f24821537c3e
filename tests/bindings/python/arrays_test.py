"""Other libraries' arrays, read-only ones, and arrays of cells, of levels and of particles."""

import haloport as hp
import numpy as np
from support import number, raises, rank, same, size, stored_indices, world, wrapped


class WithInterface:
    def __init__(self, array):
        self.array = array

    @property
    def __array_interface__(self):
        return self.array.__array_interface__


class WithDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class WithOldDLPack(WithDLPack):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


class OnGPU(WithDLPack):
    def __dlpack_device__(self):
        return (2, 0)


KINDS = (WithInterface, WithDLPack, WithOldDLPack)


def frozen(array):
    array.flags.writeable = False
    return array


def test_a_field_stands_on_another_librarys_memory():
    grid = hp.Grid(world, (9, 4), periodic=True)
    for kind in KINDS:
        array = np.zeros(hp.Field.stored_extents(grid, ghosts=1), order="F")
        u = hp.Field(grid, kind(array), ghosts=1)
        u.fill(number)
        hp.Halo(u).exchange(u)
        same(array, number(*wrapped(u)))
        processes = hp.ProcessGrid(world, (0, 0))
        part = np.zeros(hp.Matrix.local_extents(processes, rows=5, cols=6, block_cols=1), order="F")
        a = hp.Matrix(processes, kind(part), rows=5, cols=6, block_cols=1)
        a.fill(number)
        same(part, number(*a.indices()))
        whole = np.zeros((9, 4))
        hp.gather(u, kind(whole))
        same(whole, np.fromfunction(number, (9, 4)) * (rank == 0))
    with raises(hp.Error, "host memory"):
        hp.Field(grid, OnGPU(array), ghosts=1)


def test_collectives_take_another_librarys_arrays():
    total, ring = size * (size + 1) // 2, hp.ProcessGrid(world, (size,), periodic=True)
    for kind in KINDS:
        mine, out = np.arange(3.0) * (rank + 1), np.zeros(3)
        same(world.sum(kind(mine)), np.arange(3) * total)
        world.max(kind(mine), out=kind(out))
        same(out, np.arange(3) * size)
        world.start_sum(kind(mine), kind(out)).finish()
        same(out, np.arange(3) * total)
        same(world.any(kind(mine)), [False, True, True])
        assert world.exact_sum(kind(mine)) == 3 * total
        world.scatter(kind(np.arange(3.0 * size)), kind(out))
        same(out, 3 * rank + np.arange(3))
        ring.shift(0, 1, kind(mine), kind(out))
        same(out, np.arange(3) * ((rank - 1) % size + 1))
        given = kind(mine)
        assert world.broadcast(given, root=size - 1) is given
        same(mine, np.arange(3) * size)
        copy = world.broadcast(kind(np.arange(4)) if rank == 0 else None)
        assert type(copy) is kind
        same(copy.array, np.arange(4))


def test_arrays_of_any_dtype_are_broadcast():
    records = np.array([(1, "é", 0.5), (2, "long", -1)], [("id", "i4"), ("name", "U4"), ("mass", "f8")])
    for array in (
        np.array(["a", "bcd"]),
        records,
        np.array([{}, 3], object),
        np.array(["2026-01-02"], "M8[D]"),
    ):
        same(world.broadcast(array if rank == 0 else None), array)
        target = array if rank == 0 else np.zeros_like(array)
        assert world.broadcast(target) is target
        same(target, array)


class Settings(dict):
    __getattr__ = dict.get


class Unviewable(WithDLPack):
    def __dlpack__(self, **options):
        raise BufferError("a dtype of its own")


def test_what_only_looks_like_an_array_is_pickled():
    assert world.broadcast(Settings(a=rank)).a == 0
    same(world.broadcast(Unviewable(np.arange(2) + rank)).array, [0, 1])
    same(world.broadcast(WithInterface(frozen(np.arange(2) + rank))).array, [0, 1])
    with raises(TypeError, "Comm.sum: data is a Unviewable that NumPy cannot view"):
        world.sum(Unviewable(np.zeros(2)))


def test_a_field_follows_its_arrays_flag():
    u = hp.Field(hp.Grid(world, (size,)))
    frozen(u.array)
    with raises(ValueError, "read-only"):
        u.fill(lambda i: i)
    u.array.flags.writeable = True
    u.fill(lambda i: i + 1)
    same(u.array, [rank + 1])


def test_a_read_only_array_is_a_source_and_never_a_target():
    rows, columns = (hp.Grid(world, (8, 6), ranks=ranks) for ranks in ((size, 1), (1, size)))
    whole = frozen(np.fromfunction(number, (8, 6)))
    for kind in (np.asarray, WithInterface, WithDLPack):
        u, v = hp.Field(rows, kind(whole[rows.owned.slices])), hp.Field(columns)
        hp.redistribute(u, v)
        same(v[v.owned], whole[columns.owned.slices])
        assert hp.exact_sum(u) == whole.sum()
        for write in (
            lambda u=u, v=v: hp.redistribute(v, u),
            lambda u=u: hp.scatter(whole, u),
            lambda u=u: hp.Halo(u).exchange(u),
            lambda u=u: hp.Halo(u).accumulate(u),
            lambda u=u: u.fill(0),
        ):
            with raises(ValueError, "read-only"):
                write()
    processes = hp.ProcessGrid(world, (0, 0))
    part = frozen(np.ones(hp.Matrix.local_extents(processes, rows=3, cols=3), order="F"))
    with raises(ValueError, "read-only"):
        hp.shift_rows(hp.Matrix(processes, part, rows=3, cols=3), 1)


def test_the_owners_of_an_array_of_cells():
    grid = hp.Grid(world, (2 * size, 3), ranks=(size, 1), periodic=(True, False))
    cells = np.stack(np.mgrid[-3 : 2 * size + 3, -1:4], axis=-1).astype(np.int16)
    expected = np.where((cells[..., 1] >= 0) & (cells[..., 1] < 3), cells[..., 0] // 2 % size, hp.no_rank)
    same(grid.owner(cells), expected)
    same(grid.owner(cells[::-1, 2]), expected[::-1, 2])
    same(grid.owner([(0, 0), (-1, 2)]), [0, size - 1])
    assert grid.owner(np.zeros((0, 2), int)).shape == (0,) and grid.owner(np.array([-1, 0])) == size - 1
    with raises(TypeError, "give integers"):
        grid.owner(cells / 2)
    with raises(ValueError, "last dimension of 2"):
        grid.owner(cells.T)
    a = hp.Matrix(hp.ProcessGrid(world, (size, 1)), rows=9, cols=2, block_rows=2)
    same(a.owner([(i, 1) for i in range(9)]), np.arange(9) // 2 % size)


def test_a_shift_of_two_lengths():
    def particles(of):
        return np.fromfunction(lambda p, c: number(p, c, of), (3 * of, 2))

    for periodic in (True, False):
        line = hp.ProcessGrid(world, (size,), periodic=periodic)
        source = (rank + 1) % size
        comes = periodic or source > 0
        same(line.shifted(0, -1, particles(rank)), particles(source if comes else 0))
        out = np.zeros((3 * source, 2))
        assert line.shift(0, -1, particles(rank), out) == comes
        same(out, particles(source) * comes)
    ring = hp.ProcessGrid(world, (size,), periodic=True)
    with raises(hp.Error, r"shape \(2,\) on rank \d, but rank \d has room for float64 of the shape \(3,\)"):
        ring.shift(0, 1, np.zeros(2), np.zeros(3))
    with raises(TypeError, "give a NumPy array"):
        ring.shifted(0, 1, "text")


def test_one_plan_for_a_surface_and_its_columns():
    grid = hp.Grid(world, (7, 6), periodic=True)
    for order in ("row_major", "column_major"):
        surface = hp.Field(grid, ghosts=1, order=order)
        columns = [hp.Field(grid, ghosts=1, components=4, components_at=at, order=order) for at in (0, 1, 2)]
        for field in (surface, *columns):
            field.fill(number)
        hp.Halo(surface, columns).exchange(surface, columns)
        i, j = wrapped(surface)
        same(surface.array, number(i, j))
        for at, field in enumerate(columns):
            same(np.moveaxis(field.array, at, 2), number(i[..., None], j[..., None], np.arange(4)))
            if (whole := hp.gather(field)) is not None:
                same(np.moveaxis(whole, at, 2), np.fromfunction(number, (7, 6, 4)))
    with raises(ValueError, "give 0 to 2"):
        hp.Field(grid, components=4, components_at=3)


def test_mirrors_about_the_centre():
    grid = hp.Grid(world, (9,))
    u = hp.Field(grid, ghosts=2, walls=hp.Walls(hp.Wall.even("centre"), hp.Wall.odd(about="centre")))
    u.fill(number)
    hp.Halo(u).exchange(u)
    expected = np.pad(number(np.arange(9.0)), 2, "reflect") * np.r_[np.ones(11), -1, -1]
    same(u.array, expected[stored_indices(u)[0] + 2])
    with raises(ValueError, "'face', 'centre'"):
        hp.Wall.even("center")


def test_sums_over_some_axes():
    u = hp.Field(hp.Grid(world, (5, 4, 3)), ghosts=1, components=2)
    u.fill(number)
    whole = np.fromfunction(number, (5, 4, 3, 2)).sum(3)
    for axes in (0, (2, 0), (1,), (0, 1, 2)):
        same(hp.exact_sum(u, axes), whole.sum(axes))
    with raises(ValueError, "0 to 2"):
        hp.exact_sum(u, 3)


def test_a_remedy_is_in_pythons_words():
    with raises(hp.Error, r"as in cells=\(64, 48\)"):
        hp.Grid(world)
    u = hp.Field(hp.Grid(world, (8, 8), periodic=(True, False)), ghosts=1, walls=[hp.Wall.odd()] * 2)
    with raises(hp.Error, r"give it Wall\.none\(\)"):
        hp.Halo(u)
