"""Several dimensions of components. The library knows one, and numbers it in the order of memory."""

import pickle
from collections.abc import Sequence
from typing import NamedTuple

from . import _core
from ._arguments import Index
from ._arrays import Array
from ._device import DeviceArray
from ._numbers import MAX


class Numbering(NamedTuple):
    """How the dimensions of components that are longer than 1 lie in memory."""

    shape: Index
    order: Index | None  # of those dimensions, from the slowest; None for an array without elements

    @staticmethod
    def of(array: Array | DeviceArray, dimensions: Sequence[int]) -> "Numbering":
        longer = [dimension for dimension in dimensions if array.shape[dimension] > 1]
        order = sorted(range(len(longer)), key=lambda place: -array.strides[longer[place]])
        return Numbering(tuple(array.shape[d] for d in longer), tuple(order) if array.size else None)

    @property
    def key(self) -> str:
        """Empty if the numbers follow the indices, as in C. A plan serves the fields that have its key."""
        return "" if self.order is None or list(self.order) == sorted(self.order) else str(self)

    def __str__(self) -> str:
        return f"{self.shape}" + (
            "" if self.order is None else f" with the dimensions nested as {self.order}"
        )

    def in_memory(self, call: str, name: str, values: Array) -> Array:
        """One value or one for each component, by their numbers. Those of one dimension are so already."""
        values = values.squeeze()
        if values.ndim < 2 or len(self.shape) < 2:
            return values.ravel()
        if values.shape != self.shape:
            raise ValueError(
                f"{call}: {name} has the shape {values.shape}, but the components {self.shape}; give one "
                "value, or an array of their shape"
            )
        return (values if self.order is None else values.transpose(self.order)).ravel()


class _DisagreementError(_core.Error, ValueError):
    """Raised on every rank."""


def check_alike(call: str, numberings: Sequence[tuple[str, Numbering]]) -> Index | None:
    """Returns their order. One dimension pairs with several by their numbers."""
    several = [entry for entry in numberings if len(entry[1].shape) > 1]
    several.sort(key=lambda entry: entry[1].order is None)
    for name, numbering in several[1:]:
        first_name, first = several[0]
        if numbering.shape != first.shape or numbering.order not in (None, first.order):
            raise _DisagreementError(
                f"{call}: the dimensions of components have different shapes, or lie in memory in different "
                f"orders: {first} in {first_name}, but {numbering} in {name}; store them alike, or as one "
                "dimension"
            )
    return several[0][1].order if several else None


def agree(comm: _core.Comm, call: str, *groups: dict[str, Numbering]) -> Index | None:
    """`check_alike` for each group of named fields, over all ranks. A step of a `Collective`."""
    several = any(len(numbering.shape) > 1 for group in groups for numbering in group.values())
    if not comm.reduce_floats(MAX, [float(several)])[0]:
        return None
    ranks = list(map(pickle.loads, comm.gather(pickle.dumps(groups), None)))
    order = None
    for group in zip(*ranks, strict=False):
        named = [
            (f"{name} on rank {rank}", each)
            for rank, fields in enumerate(group)
            for name, each in fields.items()
        ]
        order = check_alike(call, named)
    return order
