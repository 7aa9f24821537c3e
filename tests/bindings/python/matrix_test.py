import haloport as hp
import numpy as np
from support import number, raises, rank, same, size, world

processes = hp.ProcessGrid(world, ranks=(0, 0))
SPEC = {"rows": 7, "cols": 5, "block_rows": 2, "block_cols": 3, "first_process_row": processes.ranks[0] - 1}
WHOLE = np.fromfunction(number, (7, 5))


def numbered(array=None, **options):
    matrix = hp.Matrix(processes, array, **SPEC, **options)
    matrix.fill(number)
    return matrix


def everywhere(array):
    return world.broadcast([hp.gather(array)])[0]


def test_redistribution():
    rows = hp.Field(hp.Grid(world, cells=(7, 5), ranks=(size, 1)), ghosts=1, components=2)
    rows.fill(number)
    turned = hp.Field(hp.Grid(world, cells=(5, 7), ranks=(size, 1)), components=2, order="column_major")
    with hp.Redistribution(rows, turned, axes=(1, 0)).start(rows, turned):
        pass
    j, i = turned.owned.indices()
    same(turned[turned.local][..., 1], number(i, j, 1))
    one = hp.Grid(world, cells=(7, 5), ranks=(1, 1), leave_out=True)
    target = hp.Field(one, components=2) if one else None
    hp.redistribute(rows, target)
    if target:
        same(target.array, np.fromfunction(number, (7, 5, 2)))
    with raises(ValueError, "different orders"):
        hp.redistribute(
            *(hp.Field(rows.grid, components=(2, 2), order=o) for o in ("row_major", "column_major"))
        )


def test_gather_and_scatter():
    grid = hp.Grid(world, cells=(7, 5))
    root, shape = size - 1, (2, 3, 7, 5)
    expected = np.fromfunction(lambda a, b, i, j: number(i, j, a, b), shape)
    for order in ("row_major", "column_major"):
        u = hp.Field(grid, ghosts=1, components=(2, 3), components_first=True, order=order)
        hp.scatter(expected if rank == root else None, u, root)
        same(u[u.local], expected[(..., *u.owned.slices)])
        for given in (None, np.zeros(shape)):
            same(hp.gather(u, given, root, order), expected if rank == root else None)
    with raises(ValueError if rank == 0 else hp.Error, "needs"):
        hp.gather(u, np.zeros(shape[::-1]))


def test_indices():
    matrix = numbered()
    for local in matrix.local:
        element = matrix.to_global(local)
        assert (matrix.array[local], matrix.owner(element), matrix.to_local(element)) == (
            WHOLE[element],
            rank,
            local,
        )


def test_shifts_in_every_layout():
    n, m = hp.Matrix.local_extents(processes, **SPEC)
    for matrix in (numbered(), numbered(layout="tiles"), numbered(np.zeros((n + 3, m), order="F")[:n])):
        hp.shift_columns(matrix, 2)
        hp.Shift.rows(matrix, -1).run(matrix)
        same(everywhere(matrix), np.roll(WHOLE, (1, -2), (0, 1)))
    again = hp.Matrix.from_descriptor(processes, matrix.array.base, matrix.descriptor(0))
    same(again.array, matrix.array)


def test_transpose_and_gemm():
    a = numbered(dtype=complex)
    a.array[...] *= 1 + 2j
    turned = hp.Matrix(processes, rows=5, cols=7, block_rows=1, dtype=complex)
    hp.transpose(a, turned)
    whole = WHOLE * (1 + 2j)
    same(everywhere(turned), whole.T)
    c = hp.Matrix(processes, rows=5, cols=5, block_cols=2, dtype=complex)
    c.fill(1)
    if not hp._core.has_blas:
        with raises(hp.Error, "no BLAS"):
            hp.gemm(1, turned, a, 0, c)
        return
    hp.gemm(2j, a, turned, 3, c, op_a="conjugate_transpose", op_b="transpose")
    same(everywhere(c), 2j * whole.conj().T @ whole + 3)


def test_wrong_arrays():
    spec = {"rows": 4 * size, "cols": 4 * size, "block_rows": 2, "block_cols": 2}
    shape = hp.Matrix.local_extents(processes, **spec)
    with raises(ValueError, "order='F'"):
        hp.Matrix(processes, np.zeros(shape), **spec)
    with raises(ValueError, "has the shape .* needs"):
        hp.Matrix(processes, np.zeros((1, 1)), **spec)
    with raises(TypeError, "dtype is int64"):
        hp.Matrix(processes, dtype=np.int64, **spec)
