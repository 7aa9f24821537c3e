"""Ghost widths, and what an exchange writes beyond the ends of an axis that is not periodic."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Index, PerAxis, choice, expect, integers, per_axis
from ._box import LocalBox
from ._choices import Side
from ._components import Numbering
from ._values import converted, exact_array, unmasked

if TYPE_CHECKING:
    from ._field import Field

About: TypeAlias = Literal["face", "centre"]


@dataclass(frozen=True)
class Ghosts:
    """Different ghost widths on the two sides, each one for every axis or one per axis."""

    low: PerAxis
    high: PerAxis


def widths(name: str, ghosts: PerAxis | Ghosts | None) -> tuple[int | Index, int | Index]:
    if isinstance(ghosts, Ghosts):
        return per_axis(name, ghosts.low), per_axis(name, ghosts.high)
    both = per_axis(name, ghosts)
    return both, both


class Wall:
    """The rule for the ghosts beyond one wall. Make one with a static method, such as `Wall.even()`."""

    __slots__ = ("_kind", "_given", "_about")

    def __init__(self, _kind: str, _given: Any = None, _about: About = "face") -> None:
        self._kind, self._given, self._about = _kind, _given, choice("about", _about, _core.About)

    @staticmethod
    def none() -> "Wall":
        """Nothing is written."""
        return Wall("none")

    @staticmethod
    def constant(values: ArrayLike) -> "Wall":
        """One value, or one for each component: a list by their numbers, or an array of their shape.

        Floating-point numbers are rounded to the field's dtype, and all else must fit it exactly.
        """
        return Wall("constant", exact_array(unmasked("Wall.constant", "the value", values)).copy())

    @staticmethod
    def edge() -> "Wall":
        """Every layer repeats the last cell before the wall."""
        return Wall("edge")

    @staticmethod
    def mirror(signs: ArrayLike | Iterable[int], about: About = "face") -> "Wall":
        """The mirror image of the cells before the wall, times 1 or -1: signs as `constant` takes values.

        It stands on the last cell's outer "face", or at its "centre", so that this cell is not repeated.
        """
        if isinstance(signs, Iterable) and not isinstance(signs, np.ndarray):
            signs = list(signs)  # type: ignore[assignment]
        given = np.asarray(unmasked("Wall.mirror", "signs", signs))
        return Wall("mirror", np.reshape(integers("signs", given.flat), given.shape).astype(np.int64), about)

    @staticmethod
    def even(about: About = "face") -> "Wall":
        """The mirror image as it is."""
        return Wall.mirror(1, about)

    @staticmethod
    def odd(about: About = "face") -> "Wall":
        """The mirror image negated."""
        return Wall.mirror(-1, about)

    @staticmethod
    def callback(fill: Callable[["Field", LocalBox, int, Side], object]) -> "Wall":
        """Calls `fill(field, box, axis, side)` as the last step of an exchange, to write `field[box]`."""
        if not callable(fill):
            raise TypeError(f"Wall.callback: fill is of type {type(fill).__name__}; give a function")
        return Wall("callback", fill)

    @staticmethod
    def carried() -> "Wall":
        """The rank at the wall writes these ghosts itself, and they travel along the other axes."""
        return Wall("carried")

    def __repr__(self) -> str:
        about = ", about='centre'" * (self._about is _core.About.centre)
        return f"Wall.{self._kind}({'' if self._given is None else self._given}{about})"

    def _rule(self, dtype: np.dtype[Any], numbering: Numbering, key: int) -> _core.Wall:
        if self._kind == "constant":
            values = converted("Wall.constant", "the value", self._given, dtype)
            return _core.Wall.constant(numbering.in_memory("Wall.constant", "the value", values))
        if self._kind == "mirror":
            return _core.Wall.mirror(
                numbering.in_memory("Wall.mirror", "signs", self._given).tolist(), self._about
            )
        if self._kind == "callback":
            return _core.Wall.callback(np.empty(0, dtype), key)
        return {"none": _core.Wall.none, "edge": _core.Wall.edge, "carried": _core.Wall.carried}[self._kind]()


@dataclass(frozen=True)
class Walls:
    """Different rules on the two sides, each one for every wall or one per axis."""

    low: Wall | Sequence[Wall]
    high: Wall | Sequence[Wall]


def sides_of(walls: Wall | Sequence[Wall] | Walls | None) -> dict[_core.Side, Wall | tuple[Wall, ...]]:
    """Each side's rules, which later changes to the caller's lists leave alone."""
    sides = () if walls is None else (walls.low, walls.high) if isinstance(walls, Walls) else (walls, walls)
    return {
        side: tuple(expect("Field", "a wall", wall, Wall) for wall in rules)
        if isinstance(rules, list | tuple)
        else expect("Field", "walls", rules, Wall)
        for side, rules in zip(_core.Side, sides, strict=False)
    }
