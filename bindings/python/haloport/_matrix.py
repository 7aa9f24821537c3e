"""Block-cyclic matrices, their shifts and their products."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import Index, PerAxis, choice, expect, integers, owners, per_axis, spec_of
from ._arrays import AnyArray, Array, checked_dtype, in_place, storage
from ._box import LocalBox
from ._choices import MatrixLayout, Op
from ._grid import ProcessGrid
from ._pending import PendingMove
from ._values import converted, unmasked


class Matrix:
    """A matrix whose blocks go round a process grid of two axes. Making one involves no other rank.

    Args:
        array: This rank's part, which is never copied. Without it the matrix gets a new one of zeros. Its
            shape is `local_extents`, in Fortran's order, with or without a gap between the columns. For
            tiles it is (block_rows, block_cols, tiles down, tiles across), in Fortran's order without gaps.
        rows, cols: Of the whole matrix.
        block_rows, block_cols: Of a block.
        first_process_row, first_process_col: The coordinates of the rank that has the first block.
        layout: "column_major" as in ScaLAPACK, or "tiles" of full size.
        dtype: That of a new array, by default float64. A given array must have it.
    """

    __slots__ = ("_core", "_processes", "_array", "_view", "_spec", "_extents")

    def __init__(
        self,
        processes: ProcessGrid,
        array: AnyArray | None = None,
        *,
        rows: int,
        cols: int,
        block_rows: int = 64,
        block_cols: int = 64,
        first_process_row: int = 0,
        first_process_col: int = 0,
        layout: MatrixLayout = "column_major",
        dtype: DTypeLike | None = None,
    ) -> None:
        self._processes = expect("Matrix", "processes", processes, ProcessGrid)
        self._spec = spec = spec_of(_core.MatrixSpec, locals())
        self._extents = shape = _core.Matrix.local_extents(processes._core, spec)
        if layout == "tiles":
            shape = (block_rows, block_cols, -(-shape[0] // block_rows), -(-shape[1] // block_cols))
        array = storage("Matrix", np.zeros(shape, dtype, "F") if array is None else array)
        checked_dtype("Matrix", array.dtype, "fc")
        if dtype is not None and array.dtype != np.dtype(dtype):
            raise TypeError(f"Matrix: the array has the dtype {array.dtype}, but dtype is {np.dtype(dtype)}")
        if array.shape != shape:
            raise ValueError(
                f"Matrix: the array has the shape {array.shape}, but rank {processes.comm.rank} needs {shape}"
            )
        if not array.flags.f_contiguous:
            spec.leading_dimension = leading = array.strides[1] // array.itemsize
            if (
                layout == "tiles"
                or leading < shape[0]
                or (shape[0] > 1 and array.strides[0] != array.itemsize)
            ):
                raise ValueError("Matrix: the array's columns are not contiguous; make it with order='F'")
        self._core = _core.Matrix.make(processes._core, array, spec)
        self._array = array
        self._view = array.view(np.ndarray)

    @staticmethod
    def local_extents(
        processes: ProcessGrid,
        *,
        rows: int,
        cols: int,
        block_rows: int = 64,
        block_cols: int = 64,
        first_process_row: int = 0,
        first_process_col: int = 0,
    ) -> Index:
        """This rank's rows and columns of such a matrix."""
        spec = spec_of(_core.MatrixSpec, locals())
        return _core.Matrix.local_extents(expect("Matrix", "processes", processes, ProcessGrid)._core, spec)

    @staticmethod
    def from_descriptor(processes: ProcessGrid, array: AnyArray, descriptor: Iterable[int]) -> "Matrix":
        """A matrix on a ScaLAPACK array of two dimensions. `processes` was made without `reorder`."""
        call = "Matrix.from_descriptor"
        held = expect(call, "processes", processes, ProcessGrid)._core
        spec = _core.Matrix.spec_from_descriptor(held, integers("descriptor", descriptor))
        names = ("rows", "cols", "block_rows", "block_cols", "first_process_row", "first_process_col")
        rows, cols = _core.Matrix.local_extents(held, spec)
        if (array := storage(call, array)).ndim != 2:
            raise ValueError(f"{call}: the array has the shape {array.shape}; give one of two dimensions")
        matrix = Matrix(processes, array[:rows, :cols], **{name: getattr(spec, name) for name in names})
        if rows > 0 and cols > 1 and matrix.leading_dimension != spec.leading_dimension:
            raise ValueError(
                f"{call}: the array's columns lie {matrix.leading_dimension} elements apart, but the "
                f"descriptor says {spec.leading_dimension}"
            )
        return matrix

    @property
    def processes(self) -> ProcessGrid:
        """The ranks that the matrix lives on."""
        return self._processes

    @property
    def array(self) -> Array:
        """This rank's part."""
        return self._array

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return np.dtype(self._view.dtype)

    @property
    def rows(self) -> int:
        """The rows of the whole matrix."""
        return self._spec.rows

    @property
    def cols(self) -> int:
        """The columns of the whole matrix."""
        return self._spec.cols

    @property
    def local(self) -> LocalBox:
        """This rank's elements, in local indices."""
        return LocalBox._of((0, 0), self._extents)

    @property
    def leading_dimension(self) -> int:
        """Elements from one column to the next: of the local array, or of a tile."""
        return self._core.leading_dimension()

    def owner(self, element: PerAxis | AnyArray | Sequence[PerAxis]) -> Any:
        """The rank that holds a row and column of the whole matrix, or an array of ranks as `Grid.owner`."""
        return owners("Matrix.owner", self._core, 2, element)

    def to_local(self, element: PerAxis) -> Index:
        """An element's local indices, on the rank that holds it."""
        return self._core.to_local(per_axis("the element", element))

    def to_global(self, element: PerAxis) -> Index:
        """From this rank's local indices to those of the whole matrix."""
        return self._core.to_global(per_axis("the element", element))

    def indices(self) -> tuple[Array, ...]:
        """The row and the column in the whole matrix of this rank's elements, as from `numpy.ix_`."""
        lines, spec = [], self._spec
        cycles = (spec.block_rows, spec.first_process_row), (spec.block_cols, spec.first_process_col)
        for axis, (ranks, (block, first)) in enumerate(zip(self._processes.ranks, cycles, strict=True)):
            local = np.arange(self._extents[axis])
            turn = (self._processes.coords[axis] - first) % ranks if local.size else 0
            lines.append((local // block * ranks + turn) * block + local % block)
        return np.ix_(*lines)

    def fill(self, value: ArrayLike | Callable[[Array, Array], ArrayLike]) -> None:
        """Sets this rank's elements to a value, or to `value(*indices())`."""
        in_place("Matrix.fill", "the array", self._array)
        given = value(*self.indices()) if callable(value) else value
        values = converted("Matrix.fill", "the value", given, self.dtype)
        if self._view.ndim == 2:
            self._view[...] = values
        else:
            i, j = self.local.indices()
            down, across = self._view.shape[:2]
            self._view[i % down, j % across, i // down, j // across] = values

    def descriptor(self, context: int) -> tuple[int, ...]:
        """For ScaLAPACK, given a BLACS context with the ranks in the places that `processes` has them in."""
        return tuple(self._core.descriptor(context))

    def __array__(self, dtype: object = None, copy: object = None) -> Array:
        raise TypeError("a Matrix is no array; take its array for this rank's part, or gather it")

    def __repr__(self) -> str:
        return f"<haloport.Matrix of {self.dtype}: {self.rows} x {self.cols}, here {self._extents}>"


def _read(call: str, name: str, matrix: Matrix) -> _core.Matrix:
    return expect(call, name, matrix, Matrix)._core


def _written(call: str, name: str, matrix: Matrix) -> _core.Matrix:
    in_place(call, name, expect(call, name, matrix, Matrix).array)
    return matrix._core


def _collective(call: str, name: str, matrix: Matrix) -> _core.Collective:
    return _core.Collective(expect(call, name, matrix, Matrix).processes.comm._core, call)


def shift_columns(matrix: Matrix, distance: int) -> None:
    """In place, new A[i, j] = old A[i, (j + distance) % cols]. Collective."""
    with _collective("shift_columns", "matrix", matrix):
        _written("shift_columns", "matrix", matrix).shift(1, distance)


def shift_rows(matrix: Matrix, distance: int) -> None:
    """In place, new A[i, j] = old A[(i + distance) % rows, j]. Collective."""
    with _collective("shift_rows", "matrix", matrix):
        _written("shift_rows", "matrix", matrix).shift(0, distance)


class Shift:
    """A plan for one shift, from `Shift.columns` or `Shift.rows`. It serves any matrix laid out the same."""

    __slots__ = ("_core",)

    def __init__(self, _held: _core.Shift) -> None:
        if not isinstance(_held, _core.Shift):
            raise TypeError("make a Shift with Shift.columns or Shift.rows")
        self._core = _held

    @staticmethod
    def columns(matrix: Matrix, distance: int) -> "Shift":
        """The plan of `shift_columns`. Collective."""
        with _collective("Shift.columns", "matrix", matrix):
            return Shift(_core.Shift.make(matrix._core, 1, distance))

    @staticmethod
    def rows(matrix: Matrix, distance: int) -> "Shift":
        """The plan of `shift_rows`. Collective."""
        with _collective("Shift.rows", "matrix", matrix):
            return Shift(_core.Shift.make(matrix._core, 0, distance))

    def run(self, matrix: Matrix) -> None:
        """Shifts. Every rank calls it, and waits only for its peers."""
        with self.start(matrix):
            pass

    def start(self, matrix: Matrix) -> PendingMove:
        """Sends the first pieces and returns. Until it is finished, neither read nor write the matrix."""
        return PendingMove(self._core.start(_written("Shift", "matrix", matrix)), matrix)


def gemm(
    alpha: complex, a: Matrix, b: Matrix, beta: complex, c: Matrix, *, op_a: Op = "none", op_b: Op = "none"
) -> None:
    """C = alpha op(A) op(B) + beta C, for matrices of one dtype on one process grid. Collective.

    With beta = 0, C is not read.
    """
    with _collective("gemm", "c", c):
        spec = spec_of(_core.GemmSpec, {}, a=choice("op_a", op_a, _core.Op), b=choice("op_b", op_b, _core.Op))
        alpha, beta = complex(unmasked("gemm", "alpha", alpha)), complex(unmasked("gemm", "beta", beta))
        _core.gemm(alpha, _read("gemm", "a", a), _read("gemm", "b", b), beta, _written("gemm", "c", c), spec)
