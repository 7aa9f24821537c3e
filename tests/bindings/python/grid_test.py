import haloport as hp
import numpy as np
from support import raises, rank, size, world


def test_every_cell_has_one_owner():
    grid = hp.Grid(world, cells=np.array([7, 5]), periodic=(True, False))
    assert (grid.cells, grid.periodic, grid.axes, grid.volume) == ((7, 5), (True, False), 2, 35)
    assert world.sum(grid.owned.volume) == 35
    for cell in hp.Box((0, 0), (7, 5)):
        assert cell in grid.owned_by(grid.owner(cell))
    assert grid.owner((-1, 0)) == grid.owner((6, 0)) and grid.owner((0, -1)) == hp.no_rank
    assert grid.local == hp.LocalBox((0, 0), grid.owned.extents) != hp.Box((0, 0), grid.owned.extents)
    assert grid.to_global(grid.local) == grid.owned and grid.to_local(grid.owned.start) == (0, 0)
    with raises(TypeError, "LocalBox; give a haloport.Box"):
        grid.to_local(grid.local)


def test_cuts_and_own_boxes():
    cuts = tuple(r * r for r in range(size + 1))
    grid = hp.Grid(world, cells=(size * size, 3), ranks=(size, 1), cuts=[cuts, []])
    assert grid.cuts(0) == cuts and grid.owned == hp.Box((rank**2, 0), ((rank + 1) ** 2, 3))
    backwards = hp.Grid.from_owned(world, grid.owned_by(size - 1 - rank), periodic=True)
    assert backwards.cuts(0) == cuts and backwards.coords == (size - 1 - rank, 0)


def test_process_grids():
    processes = hp.ProcessGrid(world, ranks=(1, 0), periodic=True)
    assert (processes.ranks, processes.coords) == ((1, size), (0, rank))
    assert processes.neighbour(1, -1) == processes.rank_at((0, rank - 1)) == (rank - 1) % size
    assert (processes.row().size, processes.column().size, processes.along(1).rank) == (size, 1, rank)
    assert hp.Grid(processes, (4, 4)).periodic == (True, True)
    assert hp.ProcessGrid.of_machine(world).comm.size == size


def test_ranks_keep_their_numbers():
    # On two nodes, placing the ranks would renumber them for one of the two.
    for numbering in ("row_major", "column_major"):
        grid = hp.Grid(world, cells=(400, 4), ranks=(0, 2 - size % 2), numbering=numbering)
        assert grid.comm.rank == rank


def test_lines_in_any_order():
    processes = hp.ProcessGrid(world, ranks=(0, 0))
    lines = [processes.row, processes.column]
    row, column = [line() for line in lines] if rank % 2 else [line() for line in lines[::-1]][::-1]
    i, j = processes.coords
    if i == 0:
        assert row.all_gather(rank) == list(range(processes.ranks[1]))
    assert column.all_gather(rank) == list(range(j, size, processes.ranks[1]))


def test_left_out():
    grid = hp.Grid(world, cells=(4,), ranks=(1,), leave_out=True)
    assert bool(grid) == (rank == 0)
    if not grid:
        with raises(hp.Error, "left out"):
            hp.Field(grid)


def test_refusals():
    with raises(hp.Error, "^Grid: .*periodic"):
        hp.Grid(world, cells=(4, 4), periodic=(True,))
    with raises(TypeError, "cells has 4.0, of type float"):
        hp.Grid(world, cells=(4.0, 4))
    with raises(ValueError, "at most 8"):
        hp.Grid(world, cells=(2,) * 9)
    with raises(ValueError, "give one of 'row_major', 'column_major'"):
        hp.Grid(world, cells=(4,), numbering="F")


def test_placement():
    machine = hp.Machine.parse("cluster:4x6")
    placement = hp.Placement(machine, ranks=(6, 4))
    nodes = np.reshape([placement.place(r).node for r in range(24)], (6, 4))
    assert sum(np.count_nonzero(np.diff(nodes, axis=axis)) for axis in (0, 1)) == 10
    assert placement.lower_bound() <= placement.loads().cost == placement.unplaced().loads().cost * 10 / 14
    assert machine.rank_at(placement.place(7)) == placement.launch_rank(7)
    torus = hp.Machine.parse("torus:4x3/2")
    assert (torus.nodes, torus.slots, torus.shape, torus.coords(5)) == (12, 24, (4, 3), (1, 2))
    assert torus.distance(0, torus.node_at((3, 2))) == 2
    hosts = hp.Machine.from_node_list("n[08-09]", "2")
    assert sorted(hp.Placement(hosts, (8, 8)).file_text("host_per_rank").split()) == [
        "n08",
        "n08",
        "n09",
        "n09",
    ]
    with raises(hp.Error, "nonsense"):
        hp.Machine.parse("cluster:nonsense")


def test_sites():
    sites = hp.Sites(world)
    assert sites.rank_at(sites.place()) == rank
    assert sites.node().all_gather(rank) == [
        r for r in range(size) if sites.place(r).node == sites.place().node
    ]
