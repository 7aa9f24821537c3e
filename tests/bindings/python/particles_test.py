import os
import tempfile

import haloport as hp
import numpy as np
from support import raises, rank, same, size, world

grid = hp.Grid(world, (16, 4), ranks=(size, 1), periodic=(True, False))


def points_of(ids):
    return np.stack([ids * 37 % 64 / 4, ids % 16 / 4], axis=1)


def owned_ids():
    ids = np.arange(50 * size)
    return ids[grid.owner(points_of(ids).astype(int)) == grid.comm.rank]


def test_arrays_of_any_dtype_and_layout_follow_their_positions():
    particles, ids = hp.Particles(grid, reach=1), np.arange(50 * rank, 50 * rank + 50)
    x = points_of(ids) + np.array([48, 0])
    (x, y), ids, names, table = particles.migrate(
        tuple(x.T), ids, ids.astype("U4"), np.outer(ids, [1, 2, 3])[:, ::2]
    )
    same(np.sort(ids), owned_ids())
    same(np.stack([x, y], axis=1), points_of(ids))
    same(names.astype(int), ids)
    same(table, np.outer(ids, [1, 3]))
    same(particles.cell(0, x), x.astype(int))

    (x, y), ids = particles.find_ghosts((x, y), ids)
    wanted, x[particles.owned_count :] = x.copy(), -1
    with particles.start_exchange_positions((x, y)):
        pass
    same(x, wanted)
    copies = np.ones((len(x), 2))[:, 0]
    particles.accumulate(copies)
    assert hp.sum(particles.field(copies)) == world.sum(len(x)) > 50 * size
    with raises(ValueError, "not contiguous"):
        particles.start_accumulate(copies)
    same(np.sort(particles.drop_ghosts(ids)), owned_ids())
    with raises(ValueError, "still has its ghosts"):
        particles.migrate_to(np.zeros(len(ids), int), ids)
    same(
        np.sort(particles.migrate_to(np.zeros(particles.owned_count, int), ids[: particles.owned_count])),
        np.arange(50 * size * (grid.comm.rank == 0)),
    )


def test_records_hold_their_own_positions():
    particles = hp.Particles(grid, strays="remove")
    ions = np.zeros(51, [("id", "i2"), ("x", "f4", 2)])
    ions["id"] = np.arange(50 * rank, 50 * rank + 51)
    ions["x"] = points_of(ions["id"]) - np.array([16, 0])
    ions["x"][50] = (1, 5)
    with raises(ValueError, "that member's name"):
        particles.migrate(ions["x"], ions)
    ions = particles.migrate("x", ions)
    same(np.sort(ions["id"]), owned_ids())
    same(ions["x"], points_of(ions["id"]))
    assert particles.copy_removed("x", ions)["id"].tolist() == [50 * rank + 50]
    assert [len(cuts) for cuts in particles.balanced_cuts(ions["x"])] == [size + 1, 2]
    if hp.has_hdf5:
        path = world.broadcast(tempfile.mktemp(".h5") if rank == 0 else None)
        hp.write_hdf5(path, {"x": particles.field(ions["x"].copy())})
        x = np.empty((particles.share_in_file(path, "x"), 2), "f4")
        hp.read_hdf5(path, {"x": particles.field(x)})
        assert sorted(particles.migrate(x).tolist()) == sorted(ions["x"].tolist())
        if rank == 0:
            os.remove(path)


def test_new_particles_refuse_the_ghosts_of_the_old():
    grid = hp.Grid(world, (4 * size,), periodic=True)
    x = hp.Particles(grid, reach=1).find_ghosts(np.array([4 * rank + 0.5]))
    for call in (hp.Particles(grid).migrate, hp.Particles(grid).field):
        with raises(hp.Error, "Particles.drop_ghosts on those"):
            call(x + 0.125)


def test_a_refusal_reaches_every_rank():
    particles, x = hp.Particles(grid), np.zeros((1, 2))
    with raises(Exception, "holds objects"):
        particles.migrate(x, np.zeros(1, object if rank == 0 else float))
    with raises(hp.Error, "strays='remove'"):
        particles.migrate(x + np.nan)
    if size > 1:
        with raises(hp.Error, "the arrays hold"):
            particles.migrate(x, np.zeros(1, [("a" if rank == 0 else "b", float)]))
    assert world.sum(len(particles.migrate("x", np.zeros(1, [("x", float, 2)])))) == size
