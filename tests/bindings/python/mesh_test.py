import haloport as hp
import numpy as np
from support import raises, rank, same, size, world

after, before = (rank + 1) % size, (rank - 1) % size


def ring():
    return hp.IndexMap(
        world,
        [10 * rank + 2, 10 * rank + 1],
        np.array([10 * after + 1, 10 * after + 2], np.uint8),
        rings=(2, 1),
    )


def test_ghosts_get_their_owners_values_and_give_theirs_back():
    cells = ring()
    same(cells.owns(np.arange(4)), [True, True, False, False])
    assert (cells.size, cells.owned_count, cells.global_count, cells.owns(1)) == (4, 2, 2 * size, True)
    u = hp.Field(cells, components=3)
    levels = hp.Field(cells, np.zeros((2, 4), np.int16), components_first=True)
    u.fill(lambda ids, component: ids + component / 4)
    levels.fill(lambda ids, level: ids * (level + 1))
    same(u.array[2:], 0)
    first_ring = hp.Halo(u, levels, layers=1)
    with first_ring.start(u, levels) as pending:
        same(pending.rim_entries, [0][: size - 1])
        assert pending.interior_entries[-1] == 1
    same(levels.array[1], 2 * cells.ids * [1, 1, 0, 1])
    halo = hp.Halo(u)
    halo.exchange(u)
    same(u.array, cells.ids[:, None] + np.arange(3) / 4)
    halo.accumulate(u)
    same(u.array[:2, 0], 2 * cells.ids[:2])
    assert u.index_map is cells and u.copy().index_map is cells
    with raises(hp.Error, "use index_map"):
        _ = u.grid
    with raises(hp.Error, "use Halo.interior_entries"):
        _ = halo.interior


def test_own_lists_may_put_ghosts_first():
    lists = [hp.NeighbourLists(before, send=[2]), hp.NeighbourLists(after, receive=[0])]
    cells = hp.IndexMap.from_lists(world, 3, lists if size > 2 else [(after, [2], [0])])
    u = hp.Field(cells)
    u.fill(rank + 1)
    hp.Halo(u).exchange(u)
    same(u.array, [after + 1, rank + 1, rank + 1])
    assert hp.sum(u) == size * (size + 1) and cells.ids.size == 0


def test_shared_nodes_are_combined_repartitioned_and_gathered():
    nodes = hp.IndexMap.shared(world, [rank, rank + 1])
    load = hp.Field(nodes, np.full(2, rank + 1.0))
    hp.Halo(load).combine(load)
    expected = np.bincount(np.r_[0:size, 1 : size + 1], np.tile(np.arange(1, size + 1), 2))
    same(load.array, expected[nodes.ids])
    assert hp.exact_sum(load) == expected.sum()
    dealt = hp.Field(hp.IndexMap(world, np.arange(size + 1)[::-1][rank::size]))
    hp.redistribute(load, dealt)
    same(dealt.array, expected[dealt.index_map.ids])
    whole = hp.gather(dealt)
    if rank == 0:
        same(whole, expected)


def test_one_ranks_bad_ids_raise_on_all():
    with raises(Exception, "dtype float64; give integers"):
        hp.IndexMap(world, np.array([0.5]) if rank == 0 else [rank])
    with raises(TypeError, "flatnonzero"):
        hp.IndexMap.shared(world, [True, False])
    same(hp.IndexMap.shared(world, [2**64 - 1, 5]).ids, [-1, 5])
    with raises(ValueError, "only a field on a Grid"):
        hp.exact_sum(hp.Field(ring()), axes=0)
    assert hp.Field.stored_extents(ring()) == (4,)
    with raises(ValueError, "fewer than 2"):
        hp.IndexMap(world, range(2**31))
    with raises(ValueError, "one dimension"):
        hp.IndexMap.shared(world, [[1, 2]])
    with raises(hp.Error, "id 99 is a ghost on rank 0, but no rank owns it"):
        hp.IndexMap(world, [rank], [99])


def test_a_sparse_exchange_takes_arrays_and_objects():
    came = world.sparse_exchange(
        {after: np.arange(rank), before: {"from": rank}} if size > 2 else {after: np.arange(rank)}
    )
    same(came[before], np.arange(before))
    assert sorted(came) == sorted({before, after}) and (size <= 2 or came[after] == {"from": after})
    with raises(TypeError, "give a dict"):
        world.sparse_exchange([1])
