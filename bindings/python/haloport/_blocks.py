"""Domains of tiles, and the blocks that each rank has of them."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Index, PerAxis, choice, expect, integer, per_axis
from ._box import Box
from ._choices import Pivot
from ._comm import Comm, CommLike
from ._values import unmasked


class Contact(NamedTuple):
    """Joins part of a tile's face to part of another face. Cell i lies between the nodes i and i + 1.

    `face` goes from its first node to its last. Node n of `tile` is node m of `other_tile`, where
    m[axes[a]] = signs[a] * n[a] + shift[a]. By default the axes stay, and all signs are 1.
    """

    tile: int
    face: Box
    other_tile: int
    axes: PerAxis | None = None
    signs: PerAxis | None = None
    shift: PerAxis | None = None


class Block(NamedTuple):
    """A box of a tile's cells."""

    tile: int
    box: Box


Needed: TypeAlias = Callable[[Block], object]
Weight: TypeAlias = Callable[[Block], float]


def _corners(call: str, name: str, box: object) -> tuple[int | Index, int | Index]:
    given = expect(call, name, box, Box)
    return per_axis(name, given.start), per_axis(name, given.stop)


def _blocks(pairs: Iterable[tuple[int, tuple[Index, Index]]]) -> tuple[Block, ...]:
    return tuple(Block(tile, Box._of(*box)) for tile, box in pairs)


class Domain:
    """Boxes of cells, called tiles, and the contacts between their faces. Making one involves no other rank.

    Args:
        tiles: The cells along each axis of each tile.
        contacts: Each holds both ways. A face without one is a wall.
    """

    __slots__ = ("_core",)

    def __init__(self, tiles: Iterable[PerAxis], contacts: Iterable[Contact] = ()) -> None:
        members = [
            (
                integer("tile", tile), _corners("Domain", "a face", face), integer("other_tile", other_tile),
                per_axis("axes", axes), per_axis("signs", signs), per_axis("shift", shift),
            )
            for tile, face, other_tile, axes, signs, shift in (Contact(*each) for each in contacts)
        ]  # fmt: skip
        self._core = _core.Domain.make([per_axis("cells", cells) for cells in tiles], members)

    @staticmethod
    def _of(core: _core.Domain) -> "Domain":
        domain = Domain.__new__(Domain)
        domain._core = core
        return domain

    @staticmethod
    def box(cells: PerAxis, periodic: PerAxis | None = None) -> "Domain":
        """One tile."""
        return Domain._of(_core.Domain.box(per_axis("cells", cells), per_axis("periodic", periodic)))

    @staticmethod
    def tripolar(cells: PerAxis, pivot: Pivot) -> "Domain":
        """One tile that is periodic along axis 0, and whose high side of axis 1 is folded onto itself."""
        return Domain._of(
            _core.Domain.tripolar(per_axis("cells", cells), choice("pivot", pivot, _core.Pivot))
        )

    @staticmethod
    def cubed_sphere(cells: PerAxis) -> "Domain":
        """Six tiles in the order of FV3, each with these cells: as many along axis 0 as along axis 1."""
        return Domain._of(_core.Domain.cubed_sphere(per_axis("cells", cells)))

    @property
    def axes(self) -> int:
        """The number of axes."""
        return len(self.cells())

    @property
    def tiles(self) -> int:
        """The number of tiles."""
        return self._core.tiles()

    def cells(self, tile: int = 0) -> Index:
        """A tile's cells along each axis."""
        return self._core.cells(integer("tile", tile))

    def __repr__(self) -> str:
        return f"<haloport.Domain: {self.tiles} tiles, the first of {self.cells()} cells>"


def near_sea(domain: Domain, sea: ArrayLike | Sequence[ArrayLike], rim: int) -> Callable[[Block], bool]:
    """A test for `needed`: whether a block has sea within `rim` cells, also across contacts.

    `sea` is true or positive for sea. It has the shape of the tile, or is a list with that of each tile.
    It may leave out the axes after the first two.
    """
    masks = [sea] if expect("near_sea", "domain", domain, Domain).tiles == 1 else list(sea)  # type: ignore[arg-type]
    if len(masks) != domain.tiles:
        raise ValueError(
            f"near_sea: there are {len(masks)} masks for {domain.tiles} tiles; give one for each"
        )
    flags = [np.asarray(unmasked("near_sea", "sea", mask)) for mask in masks]
    for tile, mask in enumerate(flags):
        if mask.shape != domain.cells(tile)[: max(flags[0].ndim, 2)]:
            raise ValueError(
                f"near_sea: the mask has the shape {mask.shape}, but tile {tile} {domain.cells(tile)}"
            )
        if not np.all(mask >= 0):
            raise ValueError("near_sea: the mask has negative numbers or NaN; give flags, such as depth > 0")
    test = _core.SeaTest.make(
        domain._core, np.concatenate([mask.ravel() > 0 for mask in flags]), integer("rim", rim)
    )
    return lambda block: test.has_sea(block.tile, (block.box.start, block.box.stop))


def _weights(
    domain: Domain, block: int | Index, needed: Needed | None, weight: Weight | None
) -> list[float | None]:
    """Of all blocks along the curve. Those that are not needed have none."""
    return [
        None
        if needed and not needed(each)
        else float(weight(each) if weight else math.prod(each.box.extents))
        for each in _blocks(expect("BlockGrid", "domain", domain, Domain)._core.deal(block, None, 1)[0])
    ]


def deal_blocks(
    domain: Domain,
    ranks: int,
    block: PerAxis | None = None,
    *,
    needed: Needed | None = None,
    weight: Weight | None = None,
) -> list[tuple[Block, ...]]:
    """The blocks that each of `ranks` ranks would get in a `BlockGrid`. Involves no other rank."""
    extents = per_axis("block", block)
    weights = _weights(domain, extents, needed, weight)
    return list(map(_blocks, domain._core.deal(extents, weights, integer("ranks", ranks))))


class BlockGrid:
    """Cuts a domain's tiles into blocks, and deals them along a space-filling curve. Collective.

    Args:
        block: Cells along the first axes of a block. Further axes are not cut.
        needed: Whether a block is kept, by default all. Every rank calls it for all blocks.
        weight: The work of a block that is kept, which the ranks share evenly. By default its cells.
    """

    __slots__ = ("_core", "_comm", "_domain", "_blocks", "__weakref__")

    def __init__(
        self,
        comm: CommLike,
        domain: Domain,
        block: PerAxis | None = None,
        *,
        needed: Needed | None = None,
        weight: Weight | None = None,
    ) -> None:
        self._comm, self._domain = Comm(comm), domain
        with _core.Collective(self._comm._core, "BlockGrid"):
            extents = per_axis("block", block)
            weights = _weights(domain, extents, needed, weight)
            self._core = _core.BlockGrid.make(self._comm._core, domain._core, extents, weights)
        self._blocks = self.blocks_of(self._comm.rank)

    @staticmethod
    def from_owned(comm: CommLike, domain: Domain, owned: Iterable[Block]) -> "BlockGrid":
        """From each rank's own blocks, which may leave holes but must not overlap. Collective."""
        call, grid = "BlockGrid.from_owned", BlockGrid.__new__(BlockGrid)
        grid._comm, grid._domain = Comm(comm), domain
        with _core.Collective(grid._comm._core, call):
            pairs = [(integer("tile", tile), _corners(call, "a block's box", box)) for tile, box in owned]
            grid._core = _core.BlockGrid.from_owned(
                grid._comm._core, expect(call, "domain", domain, Domain)._core, pairs
            )
        grid._blocks = grid.blocks_of(grid._comm.rank)
        return grid

    @property
    def comm(self) -> Comm:
        """The ranks."""
        return self._comm

    @property
    def domain(self) -> Domain:
        """The tiles and their contacts."""
        return self._domain

    @property
    def axes(self) -> int:
        """The number of axes."""
        return self._domain.axes

    @property
    def blocks(self) -> tuple[Block, ...]:
        """This rank's blocks: any number, or none."""
        return self._blocks

    def blocks_of(self, rank: int) -> tuple[Block, ...]:
        """A rank's blocks."""
        return _blocks(self._core.blocks(integer("rank", rank)))

    def owner(self, tile: int, cell: PerAxis) -> int:
        """The rank that owns a cell of a tile; `no_rank` if no block has it."""
        return self._core.owner(integer("tile", tile), per_axis("the cell", cell))

    def describe(self) -> str:
        """How many blocks there are, and how evenly the ranks share them."""
        return self._core.describe()

    def __repr__(self) -> str:
        return f"<haloport.BlockGrid: {self.describe().splitlines()[0]}>"
