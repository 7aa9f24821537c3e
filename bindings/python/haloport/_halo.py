"""Halo exchange."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

from . import _components, _core
from ._arguments import Index, PerAxis, choice, integer, integers, per_axis, route_of, spec_of
from ._arrays import NAMES
from ._box import LocalBox
from ._choices import Corners, Parity, Reduction, Route, Seam, Sides, Stencil
from ._device import handle_of
from ._field import Field
from ._index_map import Integers
from ._pending import Pending
from ._walls import Ghosts, widths

Fields: TypeAlias = Field | Sequence[Field]


@dataclass(frozen=True)
class HaloPeer:
    """What one exchange sends to another rank, and receives from it."""

    rank: int
    route: Route
    bytes_sent: int
    bytes_received: int


def _listed(given: Iterable[object]) -> list[Field]:
    fields = []
    for entry in given:
        if isinstance(entry, Field):
            fields.append(entry)
        elif isinstance(entry, list | tuple):
            fields += _listed(entry)
        else:
            raise TypeError(
                f"Halo: a field is of type {type(entry).__name__}; give a haloport.Field, which "
                "Field(grid, array, ghosts=...) or Field(index_map, array) makes of an array, without a copy"
            )
    return fields


def _comm_of(given: Iterable[object]) -> _core.Comm:
    """That of the first field, so that the other ranks hear of it if the rest is refused."""
    for entry in given:
        if isinstance(entry, list | tuple) and entry:
            return _comm_of(entry)
        for field in _listed([entry]):
            return field._comm
    raise _core.Error("Halo: the list of fields is empty; give at least one field")


def _written(fields: list[Field]) -> list[_core.Field]:
    for field in fields:
        if not field._array.flags.writeable:
            raise ValueError("Halo: a field's array is read-only, but its ghosts are to be written")
    return [field._core for field in fields]


def _chosen(name: str, numbers: PerAxis | None) -> Index:
    entries = () if numbers is None else integers(name, numbers)
    if numbers is not None and not entries:
        raise ValueError(f"Halo: {name} is empty; list some, or give None for all")
    return entries


class _Regions:
    __slots__ = ()
    _core: Any
    _plan: _core.Halo

    @property
    def interior(self) -> LocalBox:
        """The owned cells whose stencil, as wide as the ghosts, needs nothing that is still in flight."""
        return LocalBox._of(*self._core.interior_and_rims(None)[0])

    @property
    def rims(self) -> tuple[LocalBox, ...]:
        """The other owned cells, in disjoint boxes."""
        return tuple(LocalBox._of(*box) for box in self._core.interior_and_rims(None)[1])

    def interior_of(self, block: int) -> LocalBox:
        """`interior` for one of this rank's blocks."""
        return LocalBox._of(*self._core.interior_and_rims(integer("block", block))[0])

    def rims_of(self, block: int) -> tuple[LocalBox, ...]:
        """`rims` for one of this rank's blocks. The cells at a seam belong to them."""
        return tuple(LocalBox._of(*box) for box in self._core.interior_and_rims(integer("block", block))[1])

    @property
    def rim_entries(self) -> Integers:
        """On an index map: the entries that another rank has as ghosts, or shares, in ascending order."""
        return cast(Integers, self._plan.entries(True))

    @property
    def interior_entries(self) -> Integers:
        """The other entries, without the ghosts."""
        return cast(Integers, self._plan.entries(False))


class PendingExchange(Pending[_core.PendingExchange], _Regions):
    """A halo's call in flight, which keeps its fields alive. Leaving `with` finishes it."""

    __slots__ = ("_plan",)

    def __init__(
        self,
        _plan: _core.Halo,
        _how: _core.Reduction | None,
        _fields: Iterable[Fields],
        _combines: bool = False,
    ) -> None:
        listed = _listed(_fields)
        self._plan = _plan
        super().__init__(_plan.start(_how, _written(listed), _combines), listed)


class Halo(_Regions):
    """A plan for filling the ghosts of fields of one grid or index map, which travel together.

    Making one is collective. It keeps their layouts, never their arrays, and serves any fields that are laid
    out the same. Wherever it takes fields, it takes a list of them too.

    Args:
        stencil: "box" fills faces, edges and corners, and "star" only faces.
        name: What messages call the plan.
        axes: The axes whose ghosts are filled, by default all.
        sides: The sides whose ghosts are filled.
        layers: The most ghost layers to fill, by default all that are stored. On an index map, the last ring.
        components: The numbers of the components that travel, by default all. See `Field.components`.
        parity: The cells that travel, by the sum of their global indices.
        corners: Whether edges and corners go "direct", or with the faces, "axis_by_axis".
        seam: On blocks, whether to "copy", "average" or "leave" the points on both sides of a contact.
    """

    __slots__ = ("_core", "_plan", "_stream", "__weakref__")

    def __init__(
        self,
        *fields: Fields,
        stencil: Stencil = "box",
        name: str = "",
        axes: PerAxis | None = None,
        sides: Sides = "both",
        layers: PerAxis | Ghosts | None = None,
        components: PerAxis | None = None,
        parity: Parity = "both",
        corners: Corners = "automatic",
        seam: Seam = "copy",
    ) -> None:
        with _core.Collective(_comm_of(fields), "Halo", several_steps=True) as collective:
            listed = _listed(fields)
            collective.same("the dtypes are", ", ".join(NAMES[field.dtype] for field in listed))
            spec = spec_of(
                _core.HaloSpec,
                locals(),
                axes=per_axis("axes", _chosen("axes", axes)),
                layers=widths("layers", layers),
                components=_chosen("components", components),
            )
            numberings = [{f"field {place}": field._numbering} for place, field in enumerate(listed)]
            _components.agree(listed[0]._comm, "Halo", *numberings)
            self._core: _core.Halo = _core.Halo.make(spec, [field._core for field in listed])
            self._plan = self._core

    def exchange(self, *fields: Fields) -> None:
        """Fills the ghosts. Every rank of the grid calls it, and waits only for its neighbours."""
        if len(fields) == 1 and isinstance(field := fields[0], Field) and field._array.flags.writeable:
            self._core.exchange_one(field._core)
        else:
            listed = _listed(fields)
            self._core.exchange(_written(listed))

    def start(self, *fields: Fields) -> PendingExchange:
        """Sends, fills the ghosts whose cells this rank owns itself, and returns.

        Owned cells may be written at once, except with corners="axis_by_axis" or a callback that reads them.
        """
        return PendingExchange(self._core, None, fields)

    def accumulate(self, *fields: Fields, how: Reduction = "sum") -> None:
        """The transpose of `exchange`: combines every ghost with the cell that it stands for."""
        with self.start_accumulate(*fields, how=how):
            pass

    def start_accumulate(self, *fields: Fields, how: Reduction = "sum") -> PendingExchange:
        """Sends the ghosts and returns. Until it is finished, leave the rims alone."""
        return PendingExchange(self._core, choice("how", how, _core.Reduction), fields)

    def combine(self, *fields: Fields, how: Reduction = "sum") -> None:
        """For a shared index map: gives every entry the sum, min or max of all entries with its id."""
        with self.start_combine(*fields, how=how):
            pass

    def start_combine(self, *fields: Fields, how: Reduction = "sum") -> PendingExchange:
        """Sends the rim entries and returns. Leave those alone until it ends, when the others are read."""
        return PendingExchange(self._core, choice("how", how, _core.Reduction), fields, True)

    @property
    def peers(self) -> tuple[HaloPeer, ...]:
        """The other ranks that a blocking exchange talks to, in rank order."""
        return tuple(
            HaloPeer(p.rank, route_of(p.route), p.bytes_sent, p.bytes_received) for p in self._core.peers()
        )

    def set_stream(self, stream: object) -> None:
        """Orders the work on a GPU after what is queued on a stream, and before what is queued later.

        It takes a stream of CuPy or PyTorch, or its address. Without one, each call waits for the whole GPU.
        """
        self._core.set_stream(handle_of(stream))
        self._stream = stream  # CuPy destroys a stream with its object

    def describe(self) -> str:
        """The peers, a line for each."""
        return self._core.describe()

    def __repr__(self) -> str:
        return f"<haloport.{self.describe().splitlines()[0]}>"
