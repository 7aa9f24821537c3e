"""Fields on blocks: an array with ghosts for each of a rank's blocks."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._arguments import Index, PerAxis, expect, integer, integers, spec_of
from ._arrays import AnyArray, Array
from ._blocks import Block, BlockGrid
from ._box import Box, LocalBox
from ._choices import Memory, Order, Side
from ._components import Numbering
from ._device import DeviceArray, WithCudaArrayInterface
from ._field import Field, axes_before_components, copy_of, held_array, new_array
from ._numbers import exact_float
from ._walls import Ghosts, Wall, Walls, sides_of, widths

_KINDS = ("scalar", "vector", "length", "whole_vector")


class Quantity(NamedTuple):
    """What a field's values are. That decides what becomes of them across a contact that turns the axes."""

    kind: str
    axis: int = 0

    @staticmethod
    def scalar() -> "Quantity":
        """They stay as they are."""
        return Quantity("scalar")

    @staticmethod
    def vector(axis: int) -> "Quantity":
        """One component of a vector, which changes sign and place as its axis does."""
        return Quantity("vector", axis)

    @staticmethod
    def length(axis: int) -> "Quantity":
        """A length along an axis, such as dx. It changes places likewise, but keeps its sign."""
        return Quantity("length", axis)

    @staticmethod
    def whole_vector() -> "Quantity":
        """A vector whose component c lies along axis c."""
        return Quantity("whole_vector")


class _AllArrays:
    """Stands for a field's one array where a call asks whether it may write."""

    def __init__(self, arrays: Sequence[Array | DeviceArray]) -> None:
        self._arrays = arrays

    @property
    def flags(self) -> "_AllArrays":
        return self

    @property
    def writeable(self) -> bool:
        return all(array.flags.writeable for array in self._arrays)


class _OneBlock(Field):
    __slots__ = ()

    def copy(self) -> Field:
        raise TypeError("Field.copy: this is a single block of a field; copy the whole field, or its array")

    def _on(self, array: Array | DeviceArray) -> Field:
        other = _OneBlock.__new__(_OneBlock)
        other._grid, other._walls, other._origin, other._stored = self._grid, {}, self._origin, self._stored
        other._take_array(array, self._spec, self._components_at)
        other._core = self._core  # only for its boxes
        return other

    def _to_global(self, box: LocalBox) -> Box:
        return Box._of(*(tuple(map(operator.add, corner, self._origin)) for corner in (box.start, box.stop)))

    def __repr__(self) -> str:
        return f"<haloport.Field of {self.dtype}: the block {self.owned}>"


class BlockField(Field):
    """A NumPy array for each of this rank's blocks. Making one involves no other rank.

    `u[b]` is block b as a `Field`, with its `array`, its `local` cells, and indexing by boxes. The options
    are those of a `Field`, and these:

    Args:
        arrays: One for each of `grid.blocks`, which is never copied. Without them it gets new ones of zeros.
        dtype: By default float64. Given arrays must have it, since a rank may have none to tell it by.
        components: By default none. Given arrays must have them, likewise.
        quantity: What the values are, by default a scalar.
        missing: What the field gets from where there is no block. By default nothing.
    """

    __slots__ = ("_blocks",)
    _grid: BlockGrid

    def __init__(
        self,
        grid: BlockGrid,
        arrays: Iterable[AnyArray | WithCudaArrayInterface] | None = None,
        *,
        dtype: DTypeLike = float,
        ghosts: PerAxis | Ghosts = 0,
        components: PerAxis = (),
        components_first: bool = False,
        components_at: int | None = None,
        order: Order = "row_major",
        staggered: PerAxis = False,
        owned_face: Side = "low",
        walls: Wall | Sequence[Wall] | Walls | None = None,
        memory: Memory = "automatic",
        quantity: Quantity | None = None,
        missing: float | None = None,
    ) -> None:
        self._grid, self._walls = expect("BlockField", "grid", grid, BlockGrid), sides_of(walls)
        spec = spec_of(_core.FieldSpec, locals(), ghosts=widths("ghosts", ghosts), components=1)
        kind, axis = expect("BlockField", "quantity", quantity or Quantity.scalar(), Quantity)
        spec.set_quantity(_KINDS.index(kind), integer("the quantity's axis", axis))
        if missing is not None:
            spec.set_missing(exact_float("BlockField", "missing", missing))
        before = axes_before_components(grid.axes, components_first, components_at)
        new = partial(
            new_array,
            components=integers("components", components),
            components_at=before,
            dtype=dtype,
            order=order,
        )
        if arrays is None:
            arrays = [new(spec.block_extents((box.start, box.stop))) for _, box in grid.blocks]
        self._bind_all(
            [held_array(array, dtype, spec) for array in arrays], new((0,) * grid.axes), spec, before
        )

    @staticmethod
    def block_extents(block: Block, *, ghosts: PerAxis | Ghosts = 0, staggered: PerAxis = False) -> Index:
        """The shape that a block's array needs, without any dimensions of components."""
        spec = spec_of(_core.FieldSpec, locals(), ghosts=widths("ghosts", ghosts))
        box = expect("BlockField.block_extents", "block", block, Block).box
        return tuple(spec.block_extents((box.start, box.stop)))

    def _bind_all(
        self, arrays: Sequence[Array | DeviceArray], empty: Array, spec: _core.FieldSpec, before: int
    ) -> None:
        """`empty` has the dtype and the dimensions of components."""
        self._take_array(arrays[0] if arrays and arrays[0].ndim == empty.ndim else empty, spec, before)
        self._view, self._array = empty, cast(Array, _AllArrays(arrays))
        for array in arrays:
            if (
                array.ndim != empty.ndim
                or array.shape[before : before + len(self._component_axes)] != self._component_shape
                or Numbering.of(array, self._component_axes) != self._numbering
            ):
                raise ValueError(
                    f"BlockField: an array has the shape {array.shape}, but components is "
                    f"{self._component_shape}; give their shape, and store them alike in every block"
                )
        spec.components = self.components
        layouts = [
            (
                array.address if isinstance(array, DeviceArray) else array.ctypes.data,
                array.shape,
                [step // empty.itemsize for step in array.strides],
            )
            for array in arrays
        ]
        self._core = self._grid._core.field(empty, layouts, before, spec, self._numbering.key)
        self._extents, self._outline = self.domain.extents, f"{self.components} components in {self.domain}"
        self._blocks = [_OneBlock.__new__(_OneBlock) for _ in arrays]
        for view, array, block, core in zip(
            self._blocks, arrays, self._grid.blocks, self._core.blocks(), strict=True
        ):
            view._grid, view._walls, view._origin, view._core = self._grid, {}, block.box.start, core
            view._take_array(array, spec, before)
            view._stored, view._extents, view._outline = (
                LocalBox._of(*core.with_ghosts()),
                self._extents,
                self._outline,
            )

    @property
    def array(self) -> Array:
        """A field on blocks refuses this."""
        raise _core.Error("Field.array: the field has an array for each block; ask one of its blocks")

    @property
    def with_ghosts(self) -> LocalBox:
        """A field on blocks refuses this."""
        return LocalBox._of(*self._core.with_ghosts())

    def fill(self, value: ArrayLike | Callable[..., ArrayLike]) -> None:
        """Sets each block's `local` points to a value, or to `value(tile, i, j, ...)`, as a `Field` does."""
        for view, block in zip(self._blocks, self._grid.blocks, strict=True):
            view.fill(partial(value, block.tile) if callable(value) else value)

    def copy(self) -> "BlockField":
        """A field with the same layout and rules on new arrays, so that the same `Halo` serves it."""
        return self._like([copy_of(view._view) for view in self._blocks], self._view)

    def _as_bytes(self) -> "BlockField":
        return self._like(
            [view._view.view(np.uint8) for view in self._blocks], self._view.view(np.uint8), False
        )

    def _like(
        self, arrays: Sequence[Array | DeviceArray], empty: Array | DeviceArray, rules: bool = True
    ) -> "BlockField":
        other = BlockField.__new__(BlockField)
        other._grid, other._walls = self._grid, self._walls if rules else {}
        other._bind_all(
            arrays,
            cast(Array, empty),
            self._spec if rules else self._spec.without_rules(),
            self._components_at,
        )
        return other

    def __getitem__(self, block: Any) -> Any:
        if isinstance(block, Box | LocalBox):
            raise TypeError("BlockField: a box indexes one block; write u[b][box]")
        return self._blocks[block]

    def __setitem__(self, block: Any, value: ArrayLike) -> None:
        raise TypeError("BlockField: a box indexes one block; write u[b][box] = value")

    def __repr__(self) -> str:
        return (
            f"<haloport.BlockField of {self.dtype}: {self._extents} points, here {len(self._blocks)} blocks>"
        )


def fill_corners(u: BlockField, axis: int) -> None:
    """Fills the ghosts beyond each corner at which three tiles meet, as FV3 does before a sweep along `axis`.

    It copies ghosts that an exchange has filled, and involves no other rank.
    """
    if not expect("fill_corners", "the field", u, BlockField)._array.flags.writeable:
        raise ValueError("fill_corners: an array is read-only, but its ghosts are to be written")
    u._core.fill_corners(integer("axis", axis))
