"""Components of several dimensions, in the orders of C and of Fortran."""

import haloport as hp
import numpy as np
from support import number, raises, rank, same, size, world, wrapped

line = hp.Grid(world, cells=(2 * size,))
ring = hp.Grid(world, cells=(2 * size,), periodic=True)
ORDERS = ("row_major", "column_major")


def numbered(grid, order, components=(2, 3), **options):
    u = hp.Field(grid, components=components, order=order, **options)
    u.fill(number)
    return u


def test_wall_values_in_the_shape_of_the_components():
    values = np.arange(6).reshape(2, 3)
    signs = np.where(values % 3 == 1, -1, 1)
    for order in ORDERS:
        u = numbered(line, order, ghosts=1, walls=hp.Walls(hp.Wall.constant(values), hp.Wall.mirror(signs)))
        hp.Halo(u).exchange(u)
        if rank == 0:
            same(u.array[0], values)
        if rank == size - 1:
            same(u.array[-1], signs * u.array[-2])
        with raises(ValueError, r"shape \(3, 2\), but the components \(2, 3\)"):
            numbered(line, order, ghosts=1, walls=hp.Wall.constant(values.T))


def test_chosen_components_are_numbered_as_they_lie_in_memory():
    for order, index in zip(ORDERS, ((0, 1), (1, 0)), strict=True):
        u = numbered(ring, order, ghosts=1)
        hp.Halo(u, components=[1]).exchange(u)
        assert list(zip(*np.nonzero(u.array[0]), strict=True)) == [index]
        same(u.array[(..., *index)], number(*wrapped(u), *index))


def test_a_plan_refuses_another_order():
    shape = hp.Field.stored_extents(ring, ghosts=1)
    u = hp.Field(ring, np.zeros((*shape, 2, 2)), ghosts=1)
    turned = hp.Field(ring, np.zeros((*shape, 2, 2)).transpose(0, 2, 1), ghosts=1)
    with raises(hp.Error, "another order than the plan's"):
        hp.Halo(u).exchange(turned)
    with raises(ValueError, "different orders than the plan's"):
        hp.Redistribution(u, u.copy()).run(turned, turned.copy())
    for other in (turned, numbered(ring, "row_major", (3, 2))):
        with raises(ValueError, "different shapes, or lie in memory in different orders"):
            hp.dot(u, other)


def test_from_some_ranks_to_others():
    if size == 1:
        return
    half = world.split(int(rank > 0))
    grid = hp.Grid(half, cells=(5,))

    def moved(source_order, target_order, target_components=(2, 3)):
        u = (
            numbered(grid, source_order)
            if rank == 0
            else hp.Field(grid, components=target_components, order=target_order)
        )
        hp.redistribute(*((u, None) if rank == 0 else (None, u)), comm=world)
        same(u.array, numbered(grid, "row_major").array)

    for order, other in (ORDERS, ORDERS[::-1]):
        with raises(ValueError, "the source on rank 0, but .* the target on rank 1"):
            moved(order, other)
        with raises(ValueError, r"but \(3, 2\)"):
            moved(order, order, (3, 2))
        moved(order, order)


def test_ranks_that_give_different_orders():
    if size == 1:
        return
    array = np.zeros((*hp.Field.stored_extents(ring, ghosts=1), 2, 2))
    u = hp.Field(ring, array.transpose(0, 2, 1) if rank == 1 else array, ghosts=1)
    for call in (
        hp.Halo,
        hp.gather,
        lambda u: hp.scatter(np.zeros((2 * size, 2, 2)), u),
        lambda u: hp.redistribute(u, u.copy()),
    ):
        with raises(ValueError, "different orders.* on rank 1"):
            call(u)
