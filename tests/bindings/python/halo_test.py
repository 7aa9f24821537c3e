import gc
import weakref

import haloport as hp
import numpy as np
from support import number, raises, same, size, stored_indices, world, wrapped

torus = hp.Grid(world, cells=(7, 5), periodic=True)
walled = hp.Grid(world, cells=(7, 5), periodic=(False, True))


def numbered(grid, **options):
    u = hp.Field(grid, **options)
    u.array[...] = -1
    u.fill(number)
    return u


def beyond(u):
    """On how many axes each stored cell is a ghost."""
    return sum((i < 0) | (i >= n) for i, n in zip(u.with_ghosts.indices(), u.local.stop, strict=True))


def test_the_users_array_in_any_layout():
    ghosts = hp.Ghosts(low=(1, 2), high=(3, 0))
    n, m = hp.Field.stored_extents(torus, ghosts=ghosts)
    assert (n, m) == (torus.owned.extents[0] + 4, torus.owned.extents[1] + 2)
    for dtype in ["?", "u1", "i2", "f4", "f8", "c16"]:
        padded = np.zeros((2 * n, 3 * m + 1), dtype)
        for array in (np.zeros((n, m), dtype), np.zeros((n, m), dtype, "F"), padded[::2, 1::3]):
            u = hp.Field(torus, array, ghosts=ghosts)
            assert u.array is array
            u.fill(lambda i, j: number(i, j) % 7)
            twin = u.copy()
            halo = hp.Halo(u)
            for field in (u, twin):
                halo.exchange(field)
                same(field.array, (number(*wrapped(u)) % 7).astype(dtype))
        assert not padded[1::2].any()


def test_components():
    for order in ("row_major", "column_major"):
        for first in (False, True):
            u = numbered(torus, ghosts=1, components=(2, 3), components_first=first, order=order)
            hp.Halo(u).exchange(u)
            for a, b in np.ndindex(2, 3):
                same(u.array[a, b] if first else u.array[..., a, b], number(*wrapped(u), a, b))
            assert u.components == 6


def test_boxes_index_a_field():
    u = numbered(torus, ghosts=1)
    assert np.shares_memory(u[u.local], u.array)
    same(u[u.owned], number(*u.owned.indices()))
    same(u[u.local.shifted(1, -1)], u.array[1:-1, :-2])
    assert u[hp.Box((90, 0), (90, 2))].shape == (0, 2)
    with raises(IndexError, "beyond this rank's cells and ghosts"):
        u[u.local.shifted(0, -2)]
    with raises(TypeError, "give a Box or a LocalBox"):
        u[0, 0]


def test_options():
    def filled(**options):
        u = numbered(torus, ghosts=2, components=2)
        hp.Halo(u, **options).exchange(u)
        written = u.array != -1
        same(u.array[written], number(*(i[..., None] for i in wrapped(u)), np.arange(2))[written])
        return written

    u = hp.Field(torus, ghosts=2)
    (i, j), (n, m), owned = u.with_ghosts.indices(), u.local.stop, beyond(u) == 0
    assert filled(corners="axis_by_axis").all()
    same(filled(stencil="star")[..., 0], beyond(u) < 2)
    same(filled(axes=[1])[..., 0], (i >= 0) & (i < n) & (j < m + 2))
    same(filled(sides="low")[..., 0], (i < n) & (j < m))
    same(filled(layers=hp.Ghosts(1, 2))[..., 0], (i >= -1) & (j >= -1))
    same(filled(components=[1])[..., 0], owned)
    cube = hp.Grid(world, cells=(8, 6), periodic=True)
    v = numbered(cube, ghosts=1)
    hp.Halo(v, parity="odd").exchange(v)
    same(v.array != -1, (beyond(v) == 0) | (sum(stored_indices(v)) % 2 == 1))


def test_split_exchange():
    u, v = numbered(torus, ghosts=1), numbered(torus, ghosts=2, dtype=np.int16)
    halo = hp.Halo([u, v], name="pair")
    with halo.start(u, v) as pending, raises(hp.Error, 'Halo "pair".*in flight'):
        halo.exchange(u, v)
    assert pending.test() and (pending.interior, pending.rims) == (halo.interior, halo.rims)
    assert sorted(cell for box in (pending.interior, *pending.rims) for cell in box) == list(u.local)
    same(v.array, number(*wrapped(v)))
    assert bool(halo.peers) == (size > 1)


def test_a_pending_exchange_keeps_its_arrays():
    u = numbered(torus, ghosts=1)
    expected, array = number(*wrapped(u)), weakref.ref(u.array)
    pending = hp.Halo(u).start(u)
    del u
    pending.finish()
    same(array(), expected)
    del pending
    assert array() is None


def test_accumulate():
    for how, combine, nothing in (("sum", np.add, 0), ("max", np.maximum, 0), ("min", np.minimum, 1e9)):
        u = hp.Field(torus, ghosts=2)
        u.array[...] = np.arange(u.array.size).reshape(u.array.shape) + 100 * world.rank
        expected = np.full(torus.cells, nothing, float)
        for indices, values in world.all_gather((wrapped(u), u.array)):
            combine.at(expected, tuple(indices), values)
        hp.Halo(u).accumulate(u, how=how)
        same(u[u.local], expected[u.owned.slices])


def test_walls():
    whole = np.pad(np.fromfunction(number, walled.cells), ((0, 0), (2, 2)), "wrap")
    rules = [
        (hp.Wall.constant(4), "constant", 1),
        (hp.Wall.edge(), "edge", 1),
        (hp.Wall.odd(), "symmetric", -1),
    ]
    for rule, mode, sign in rules:
        u = numbered(walled, ghosts=2, walls=hp.Walls([rule, hp.Wall.none()], hp.Wall.none()))
        hp.Halo(u).exchange(u)
        expected = np.pad(
            whole, ((2, 2), (0, 0)), mode, **({"constant_values": 4} if mode == "constant" else {})
        )
        expected[:2] *= sign
        expected[-2:] = -1
        same(u.array, expected[tuple(index + 2 for index in stored_indices(u))])


def test_callbacks():
    def fill(field, box, axis, side):
        assert axis == 0
        field[box] = -2 if side == "low" else -3

    u = numbered(walled, ghosts=1, walls=hp.Wall.callback(fill))
    halo, twin = hp.Halo(u), u.copy()
    halo.exchange(twin)
    i, j = stored_indices(u)
    same(twin.array, np.select([i < 0, i >= 7], [-2, -3], number(i, j % 5)))
    assert u.array.min() == -1

    alone = hp.Grid(world.split(world.rank), cells=(3,))
    cycle = []
    v = hp.Field(alone, ghosts=1, walls=hp.Wall.callback(lambda *_, cycle=cycle: cycle[9]))
    cycle.append(v)
    with raises(IndexError, "out of range"):
        hp.Halo(v).exchange(v)
    gone = weakref.ref(v)
    del v, cycle
    gc.collect()
    assert gone() is None


def test_factors_and_staggering():
    u = numbered(torus, ghosts=1, dtype=complex, factors=(1j, -1))
    hp.Halo(u).exchange(u)
    i, j = stored_indices(u)
    same(u.array, number(*wrapped(u)) * np.array([1, 1j, -1j])[i // 7] * (-1.0) ** (j // 5))
    faces = numbered(torus, ghosts=1, staggered=(True, False), owned_face="high")
    assert faces.domain == hp.Box((1, 0), (8, 5)) and faces.local_in(torus.local) == faces.local
    hp.Halo(faces).exchange(faces)
    i, j = stored_indices(faces)
    same(faces.array, number((i - 1) % 7 + 1, j % 5))


def test_reductions():
    whole = np.fromfunction(number, torus.cells)
    for dtype in (np.int8, np.float32):
        u = numbered(torus, ghosts=1, dtype=dtype)
        assert (hp.sum(u), hp.dot(u, u), hp.min(u), hp.max(u)) == (
            whole.sum(),
            (whole**2).sum(),
            1,
            whole.max(),
        )
    assert (hp.exact_sum(u), hp.exact_dot(u, u)) == (whole.sum(), (whole**2).sum())
    with raises(TypeError, "float32 and float64"):
        hp.dot(u, hp.Field(torus))


def test_ranks_without_cells():
    u = numbered(hp.Grid(world, cells=(1, 1), ranks=(size, 1), periodic=True), ghosts=1, components=(2, 2))
    hp.Halo(u).exchange(u.copy())
    assert hp.sum(u) == sum(number(0, 0, a, b) for a, b in np.ndindex(2, 2))


def test_wrong_arrays():
    shape = hp.Field.stored_extents(torus, ghosts=1)
    good = np.zeros(shape)
    for kind, cause, array in (
        (TypeError, "of type list", good.tolist()),
        (TypeError, "dtype is object", good.astype(object)),
        (TypeError, "dtype is float16", good.astype(np.float16)),
        (TypeError, "byte order", good.astype(good.dtype.newbyteorder())),
        (hp.Error, "repeats its elements", np.broadcast_to(good[:1], shape)),
        (ValueError, "not aligned", np.zeros(good.nbytes + 1, np.uint8)[1:].view(float).reshape(shape)),
        (ValueError, "not aligned", np.zeros(shape, "c16,f8")["f0"]),
        (hp.Error, "has the shape .* needs", good[1:]),
        (hp.Error, "has the shape .* needs", np.zeros(())),
        (hp.Error, "backwards", good[::-1]),
    ):
        with raises(kind, cause):
            hp.Field(torus, array, ghosts=1)
    with raises(TypeError, "float64, but dtype is float32"):
        hp.Field(torus, good, ghosts=1, dtype=np.float32)
    u = hp.Field(torus, good, ghosts=1)
    halo = hp.Halo(u)
    with raises(TypeError, "of type ndarray; give a haloport.Field"):
        halo.exchange(good)
    with raises(hp.Error, "float32"):
        halo.exchange(hp.Field(torus, ghosts=1, dtype=np.float32))
    good.flags.writeable = False
    with raises(ValueError, "read-only"):
        halo.exchange(u)
