import os
import tempfile

import haloport as hp
import numpy as np
from support import raises, rank, same, size, world


def numbered(tile, i, j):
    return 10000 * (tile + 1) + 100 * (j + 1) + i + 1


def test_vectors_turn_on_the_cube():
    grid = hp.BlockGrid(world, hp.Domain.cubed_sphere((4, 4)), (4, 4), weight=lambda block: 1 + block.tile)
    assert [grid.blocks_of(each) for each in range(size)] == hp.deal_blocks(
        grid.domain, size, weight=lambda block: 1 + block.tile
    )
    u = hp.BlockField(grid, ghosts=1, quantity=hp.Quantity.vector(0))
    arrays = [np.zeros((6, 6), order="F") for _ in grid.blocks]
    v = hp.BlockField(grid, arrays, ghosts=1, quantity=hp.Quantity.vector(1))
    u.fill(numbered)
    v.fill(lambda *at: 100000 + numbered(*at))
    halo, twin = hp.Halo(u, v, seam="leave"), v.copy()
    with halo.start(u, v) as pending:
        for b in range(len(grid.blocks)):
            assert pending.interior_of(b).volume + sum(rim.volume for rim in pending.rims_of(b)) == 16
    halo.exchange(u, twin)
    if rank == grid.owner(0, (0, 0)):
        assert (u[0].array[1, 5], arrays[0][1, 5], twin[0][hp.Box((0, 4), (1, 5))].item()) == (
            -130401,
            30401,
            30401,
        )
    whole = hp.gather(u)
    if rank == 0:
        same(whole, numbered(*np.ogrid[:6, :4, :4]))
    with raises(hp.Error, "give that partner"):
        hp.Halo(u)
    with raises(hp.Error, "a scalar"):
        hp.fill_corners(u, 0)


def test_land_is_left_out_and_a_file_opens_on_other_blocks():
    ocean, depth = hp.Domain.tripolar((8, 6), "f"), np.zeros((8, 6))
    depth[:, 4:] = 100
    grid = hp.BlockGrid(world, ocean, (4, 3), needed=hp.near_sea(ocean, depth, 1))
    t = hp.BlockField(grid, dtype=np.int32, ghosts=1, components=(2, 3), components_first=True, missing=-9)
    t.fill(lambda tile, i, j, a, b: numbered(a + 2 * b, i, j))
    hp.Halo(t).exchange(t)
    for b, block in enumerate(grid.blocks):
        assert (t[b].array[1, 2, 1, 0], t[b].array[0, 0, 1, 4]) == (-9, 10608 - block.box.start[0])
    expected = np.where(
        np.arange(6) < 3, -9, numbered(np.arange(6).reshape(3, 2).T[..., None, None], *np.ogrid[:8, :6])
    )
    assert hp.sum(t) == expected[..., 3:].sum()
    again = hp.BlockField(
        hp.BlockGrid(world, ocean, (3, 2)), dtype=np.int32, components=(2, 3), components_first=True
    )
    hp.redistribute(t, again)
    if hp.has_hdf5:
        path = world.broadcast(tempfile.mktemp(".h5") if rank == 0 else None)
        hp.write_hdf5(path, {"t": t})
        hp.read_hdf5(path, {"t": again})
    whole = hp.gather(again)
    if rank == 0 and hp.has_hdf5:
        same(whole, expected)
        os.remove(path)
    with raises(ValueError, r"the shape \(6, 8\)"):
        hp.near_sea(ocean, depth.T, 1)


def test_a_block_tells_the_shape_of_its_array():
    block = hp.Block(0, hp.Box((2, 1), (5, 3)))
    assert hp.BlockField.block_extents(block, ghosts=(1, 2), staggered=(True, False)) == (6, 6)


def test_own_blocks_and_contacts():
    rods = hp.Domain([(2,), (3,)], [hp.Contact(0, hp.Box(2, 2), 1, signs=-1, shift=5)])
    owned = [hp.Block(1, hp.Box(0, 3)), hp.Block(0, hp.Box(0, 2))] if rank == size - 1 else []
    grid = hp.BlockGrid.from_owned(world, rods, owned)
    u = hp.BlockField(grid, dtype=bool, ghosts=1)
    u.fill(lambda tile, i: tile == i - 1)
    hp.Halo(u).exchange(u)
    if owned:
        same(u[1].array, [False, False, True, True])
        with raises(TypeError, "dtype"):
            hp.BlockField(grid, [np.zeros(3, np.float32), np.zeros(2)])
        with raises(hp.Error, r"block 1 needs \(2\)"):
            hp.BlockField(grid, [np.zeros(3), np.zeros(3)])
    with raises(Exception, "division"):
        hp.BlockGrid(world, rods, needed=lambda block: 1 / rank)
