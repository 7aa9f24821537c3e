"""Fields on NumPy arrays."""

import math
import weakref
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import Index, PerAxis, expect, integer, integers, spec_of
from ._arrays import AnyArray, Array, checked_dtype, storage
from ._blocks import BlockGrid
from ._box import Box, LocalBox
from ._choices import Memory, Order, Side
from ._comm import Comm
from ._components import Numbering
from ._device import DeviceArray, WithCudaArrayInterface, device_array
from ._grid import Grid
from ._index_map import IndexMap
from ._numbers import exact_float
from ._values import converted, unmasked
from ._walls import Ghosts, Wall, Walls, sides_of, widths


def _grid_or_map(call: str, grid: object) -> Grid | IndexMap:
    if not isinstance(grid, Grid | IndexMap):
        remedy = "use a BlockField" if isinstance(grid, BlockGrid) else "give a haloport.Grid or IndexMap"
        raise TypeError(f"{call}: grid is of type {type(grid).__name__}; {remedy}")
    return grid


def _axes_of(grid: Grid | IndexMap | BlockGrid) -> int:
    return 1 if isinstance(grid, IndexMap) else grid.axes


def axes_before_components(axes: int, components_first: bool, components_at: int | None) -> int:
    if components_at is None:
        return 0 if components_first else axes
    if components_first or not 0 <= integer("components_at", components_at) <= axes:
        raise ValueError(
            f"Field: components_at is {components_at}; give 0 to {axes}, and no components_first"
        )
    return int(components_at)


def new_array(
    extents: Index, components: Index | None, components_at: int, dtype: DTypeLike | None, order: Order
) -> Array:
    shape = extents[:components_at] + (components or ()) + extents[components_at:]
    return np.zeros(shape, checked_dtype("Field", dtype), "F" if order == "column_major" else "C")


def held_array(array: object, dtype: DTypeLike | None, spec: _core.FieldSpec) -> Array | DeviceArray:
    """Notes in the spec if it lies on a GPU."""
    held = device_array("Field", array) or storage("Field", array)
    if isinstance(held, DeviceArray) and spec.memory is _core.Memory.automatic:
        spec.memory = _core.Memory.device
    if dtype is not None and held.dtype != np.dtype(dtype):
        raise TypeError(
            f"Field: the array has the dtype {held.dtype}, but dtype is {np.dtype(dtype)}; arrays "
            "are never converted, so give one of that dtype"
        )
    return held


def copy_of(view: Array | DeviceArray) -> Array:
    """With the same strides."""
    if isinstance(view, DeviceArray):
        raise TypeError("Field.copy: the field lies on a GPU; copy its array, and make a Field of that")
    span = 1 + sum((n - 1) * step for n, step in zip(view.shape, view.strides, strict=True)) // view.itemsize
    array = np.ndarray(
        view.shape, view.dtype, np.zeros(span if view.size else 0, view.dtype), strides=view.strides
    )
    array[...] = view
    return array


class Field:
    """A NumPy array, and where each cell of a grid lies in it. Making one involves no other rank.

    `u[box]` is a view of the cells of a `Box` or a `LocalBox`, with all their components, and `u[box] = x`
    writes them.

    Args:
        grid: A `Grid`, or an `IndexMap`, whose entries are the one axis. It says itself which are ghosts.
        array: The storage, which is never copied: in either order, with any positive strides. Along each axis
            it has low ghosts + owned cells + high ghosts, and 1 more if staggered. Any further dimensions
            are components. Without it the field gets a new array of zeros. A field on a read-only array
            serves wherever it is only read.
        dtype: That of a new array, by default float64. A given array must have it.
        ghosts: One width everywhere, one per axis, or `Ghosts(low, high)`.
        components: The extents of the further dimensions of a new array. A given array must have them.
        components_first: Whether those dimensions come before the grid's, instead of after them.
        components_at: Or else how many of the grid's come before them: 1 for the levels k of (i, k, j).
        order: That of a new array, by default "row_major". A given array keeps its own.
        staggered: The axes along which values lie between the cells. Index i is the low face of cell i.
        owned_face: Which face of a cell belongs to the cell's owner.
        walls: What an exchange writes beyond walls: one `Wall`, one per axis, or `Walls(low, high)`.
        factors: f in u(i + cells) = f u(i), for every axis or for each: -1 is antiperiodic.
        memory: Where the array lies, by default as it says itself. Give a GPU's array to have a field there.
        missing: What a redistribution from blocks writes where there is no block. By default nothing.
    """

    __slots__ = (
        "_core", "_grid", "_comm", "_outline", "_array", "_view", "_components_at", "_numbering", "_spec",
        "_walls", "_stored", "_origin", "_extents", "_cell_axes", "_component_axes", "__weakref__",
    )  # fmt: skip
    _grid: Grid | IndexMap | BlockGrid

    def __init__(
        self,
        grid: Grid | IndexMap,
        array: AnyArray | WithCudaArrayInterface | None = None,
        *,
        dtype: DTypeLike | None = None,
        ghosts: PerAxis | Ghosts = 0,
        components: PerAxis | None = None,
        components_first: bool = False,
        components_at: int | None = None,
        order: Order = "row_major",
        staggered: PerAxis = False,
        owned_face: Side = "low",
        walls: Wall | Sequence[Wall] | Walls | None = None,
        factors: ArrayLike | None = None,
        memory: Memory = "automatic",
        missing: float | None = None,
    ) -> None:
        self._grid = _grid_or_map("Field", grid)
        spec = spec_of(_core.FieldSpec, locals(), ghosts=widths("ghosts", ghosts), components=1)
        extra = None if components is None else integers("components", components)
        components_at = axes_before_components(_axes_of(grid), components_first, components_at)
        if array is None and memory == "device":
            raise ValueError("Field: Haloport makes no arrays on a GPU; give one of CuPy or PyTorch")
        if array is None:
            array = new_array(spec.stored_extents(grid._core), extra, components_at, dtype, order)
        held = held_array(array, dtype, spec)
        if missing is not None:
            spec.set_missing(exact_float("Field", "missing", missing))
        if factors is not None:
            factors = unmasked("Field", "factors", factors)
            spec.set_factors([complex(factor) for factor in np.ravel(factors)], np.ndim(factors) == 0)
        self._walls = sides_of(walls)
        self._bind(held, spec, components_at)
        if extra not in (None, self._component_shape, (self.components,)):
            raise ValueError(f"Field: the array's shape {held.shape} does not give {extra} components")

    def _take_array(self, array: Array | DeviceArray, spec: _core.FieldSpec, components_at: int) -> None:
        """All of the set-up that comes before the library's."""
        self._array, self._spec, self._comm = array, spec, self._grid.comm._core
        self._view = array.view(np.ndarray)  # its own, since the caller may assign to array.shape
        self._component_axes = list(range(components_at, components_at + array.ndim - _axes_of(self._grid)))
        self._cell_axes = [axis for axis in range(array.ndim) if axis not in self._component_axes]
        self._components_at = components_at
        self._numbering = Numbering.of(array, self._component_axes)
        for side, rules in self._walls.items():
            listed = [rules] if isinstance(rules, Wall) else rules
            made = [wall._rule(array.dtype, self._numbering, id(self)) for wall in listed]
            spec.set_walls(side, made, isinstance(rules, Wall))
            _with_walls[id(self)] = self

    def _bind(self, array: Array | DeviceArray, spec: _core.FieldSpec, components_at: int) -> None:
        self._take_array(array, spec, components_at)
        assert not isinstance(self._grid, BlockGrid)
        grid, key = self._grid._core, self._numbering.key
        if isinstance(array, DeviceArray):
            like, strides = np.empty(0, array.dtype), [step // array.dtype.itemsize for step in array.strides]
            self._core = _core.Field.make_at(
                grid, like, array.address, array.shape, strides, components_at, spec, key
            )
        else:
            self._core = _core.Field.make(grid, array, components_at, spec, key)
        self._stored = LocalBox._of(*self._core.with_ghosts())
        if isinstance(self._grid, Grid):
            self._origin, self._extents, whole = self._grid.owned.start, self.domain.extents, str(self.domain)
        else:
            self._origin, self._extents, whole = (
                (0,),
                (self._grid.global_count,),
                f"{self._grid.global_count} entries",
            )
        self._outline = f"{self.components} components in {whole}"  # for ranks to compare

    @staticmethod
    def stored_extents(
        grid: Grid | IndexMap, *, ghosts: PerAxis | Ghosts = 0, staggered: PerAxis = False
    ) -> Index:
        """The shape that an array needs on this rank, without any dimensions of components."""
        spec = spec_of(_core.FieldSpec, locals(), ghosts=widths("ghosts", ghosts))
        return spec.stored_extents(_grid_or_map("Field.stored_extents", grid)._core)

    @property
    def grid(self) -> Grid:
        """The grid that the field lives on. One on an index map refuses this, and its boxes."""
        if isinstance(self._grid, IndexMap):
            raise _core.Error(
                "Field.grid: the field lives on an index map, which has no grid and no boxes; use index_map"
            )
        if isinstance(self._grid, BlockGrid):
            raise _core.Error("Field.grid: the field lives on blocks, and has no Grid; use block_grid")
        return self._grid

    @property
    def block_grid(self) -> BlockGrid | None:
        """The grid of blocks that it lives on, or None."""
        return self._grid if isinstance(self._grid, BlockGrid) else None

    @property
    def index_map(self) -> IndexMap | None:
        """The index map that it lives on, or None."""
        return self._grid if isinstance(self._grid, IndexMap) else None

    @property
    def comm(self) -> Comm:
        """The ranks of its grid or index map."""
        return self._grid.comm

    @property
    def array(self) -> Array:
        """All of the storage, whose index 0 is the lowest ghost. On a GPU it is the array that was given."""
        return cast(Array, self._array.given) if isinstance(self._array, DeviceArray) else self._array

    @property
    def memory(self) -> Memory:
        """Where the elements lie: "host" or "device"."""
        return cast(Memory, self._core.memory().name)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return np.dtype(self._view.dtype)

    @property
    def axes(self) -> int:
        """The number of the grid's axes."""
        return _axes_of(self._grid)

    @property
    def components(self) -> int:
        """Elements in each cell. Those of several dimensions are numbered in their order in memory."""
        return math.prod(self._component_shape)

    @property
    def local(self) -> LocalBox:
        """The owned cells, or the owned points of a staggered field."""
        return LocalBox._of(*self._core.local())

    @property
    def owned(self) -> Box:
        """`local` in global indices."""
        return self._to_global(self.local)

    @property
    def domain(self) -> Box:
        """What all ranks own together."""
        return Box._of(*self._core.domain())

    @property
    def with_ghosts(self) -> LocalBox:
        """The owned cells and the ghosts."""
        return self._stored

    def local_in(self, cells: LocalBox) -> LocalBox:
        """The part of `local` that belongs to these cells, such as an exchange's interior or a rim."""
        expect("Field.local_in", "cells", cells, LocalBox)
        return LocalBox._of(*self._core.local_in((cells.start, cells.stop)))

    def fill(self, value: ArrayLike | Callable[..., ArrayLike]) -> None:
        """Sets the owned cells to a value, or to `value(i, j, ...)`.

        A function is called once, with an array of global indices for each axis and then for each
        dimension of components, which broadcast against each other. Floating-point numbers are rounded
        to the dtype, and all else must fit it exactly. On an index map it sets all entries but the ghosts,
        and the first array has their ids.
        """
        if isinstance(self._view, DeviceArray):
            return self._fill_through_host(value)
        if isinstance(self._grid, IndexMap):
            return self._fill_entries(self._grid, value)
        owned = self.owned
        if callable(value):
            ranges = [*map(np.arange, owned.start, owned.stop), *map(np.arange, self._component_shape)]
            np.transpose(self[owned], self._cell_axes + self._component_axes)[...] = converted(
                "Field.fill", "the value", value(*np.ix_(*ranges)), self._view.dtype
            )
        else:
            self[owned] = converted("Field.fill", "the value", value, self._view.dtype)

    def _fill_entries(self, index_map: IndexMap, value: Any) -> None:
        entries, ids = index_map._without_ghosts()
        view = cast(Array, self._current())
        if callable(value):
            value = value(*np.ix_(ids, *map(np.arange, self._component_shape)))
            view, place = np.transpose(view, self._cell_axes + self._component_axes), 0
        else:
            place = self._cell_axes[0]
        view[(slice(None),) * place + (entries,)] = converted("Field.fill", "the value", value, view.dtype)

    def _fill_through_host(self, value: Any) -> None:
        view, flat = self._view, np.empty(self._core.size(), self.dtype)
        if not view.flags.writeable:
            raise ValueError("Field.fill: the array is read-only")
        self._core.copy_storage(flat, False)
        self._on(np.ndarray(view.shape, view.dtype, flat, strides=view.strides)).fill(value)
        self._core.copy_storage(flat, True)

    def copy(self) -> "Field":
        """A field with the same layout and rules on a new array, so that the same `Halo` serves it."""
        other = Field.__new__(Field)
        other._grid, other._walls = self._grid, self._walls
        other._bind(copy_of(self._view), self._spec, self._components_at)
        return other

    def _on(self, array: Array | DeviceArray) -> "Field":
        """The same cells on another array of this shape, without the rules for ghosts."""
        other = Field.__new__(Field)
        other._grid, other._walls = self._grid, {}
        other._bind(array, self._spec.without_rules(), self._components_at)
        return other

    def _as_bytes(self) -> "Field":
        return self._on(self._view.view(np.uint8))

    def _to_global(self, box: LocalBox) -> Box:
        return self.grid.to_global(box)

    def __copy__(self) -> "Field":
        return self.copy()

    def __deepcopy__(self, _: object) -> "Field":
        return self.copy()

    def __getitem__(self, box: Box | LocalBox) -> Array:
        return self._current()[self._slices(box)]

    def __setitem__(self, box: Box | LocalBox, value: ArrayLike) -> None:
        if isinstance(view := self._current(), DeviceArray):
            view.given[self._slices(box)] = value
        else:
            view[self._slices(box)] = converted("Field", "the value", value, view.dtype)

    def __array__(self, dtype: object = None, copy: object = None) -> Array:
        raise TypeError(
            "a Field is no array; take u[u.local] for its owned cells, or u.array with the ghosts"
        )

    def __repr__(self) -> str:
        whole = f"{self._grid.cells} cells" if isinstance(self._grid, Grid) else f"{self._extents[0]} entries"
        return f"<haloport.Field of {self.dtype}: {whole}, here {self._view.shape}>"

    def _current(self) -> Array | DeviceArray:
        """The view, which is as writable as the caller's array is now."""
        if self._array.flags.writeable != self._view.flags.writeable:
            self._view.flags.writeable = self._array.flags.writeable
        return self._view

    def _slices(self, box: Box | LocalBox) -> tuple[slice, ...]:
        if not isinstance(box, Box | LocalBox):
            raise TypeError(
                f"the index is of type {type(box).__name__}; give a Box or a LocalBox, or index the array"
            )
        lows, highs = self._stored._start, self._stored._stop
        if len(box._start) != len(lows):
            raise IndexError(f"{box} has {box.axes} axes, but the field {len(lows)}")
        slices = []
        for axis, low in enumerate(lows):
            shift = (
                low + self._origin[axis] if isinstance(box, Box) and (self.block_grid or self.grid) else low
            )
            start, stop = box._start[axis] - shift, box._stop[axis] - shift
            if start < 0 or stop > highs[axis] - low or stop < start:
                if not box.empty:
                    stored = self._to_global(self._stored) if isinstance(box, Box) else self._stored
                    raise IndexError(f"{box} reaches beyond this rank's cells and ghosts, which are {stored}")
                start, stop = 0, max(stop - start, 0)
            slices.append(slice(start, stop))
        slices[self._components_at : self._components_at] = [slice(None)] * len(self._component_axes)
        return tuple(slices)

    @property
    def _component_shape(self) -> Index:
        return tuple(self._view.shape[axis] for axis in self._component_axes)


_with_walls: weakref.WeakValueDictionary[int, Field] = weakref.WeakValueDictionary()


def fill_wall(key: int, box: tuple[Index, Index], axis: int, side: _core.Side) -> None:
    """What the private module calls for a wall's callback."""
    field = _with_walls[key]
    rules = field._walls[side]
    wall = rules if isinstance(rules, Wall) else rules[axis]
    wall._given(field, LocalBox._of(*box), axis, side.name)
