"""Calls in flight."""

import warnings
from typing import Generic, TypeVar

from . import _core
from ._arguments import Array

Core = TypeVar("Core", _core.PendingExchange, _core.PendingMove, _core.PendingSum)
Self = TypeVar("Self")


class Pending(Generic[Core]):
    __slots__ = ("_core", "_arrays", "_in_flight")
    _core: Core

    def __init__(self, _held: Core, _arrays: object) -> None:
        self._core = _held
        self._arrays = _arrays
        self._in_flight = True

    def test(self) -> bool:
        """Does what needs no waiting, and tells whether that was all."""
        self._in_flight = False  # a call that raises is over
        done = self._core.test()
        self._in_flight = not done
        return done

    def finish(self) -> None:
        """Waits until it is over. Does nothing if it is."""
        self._in_flight = False
        self._core.finish()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.finish()
        elif self._in_flight:
            # The other ranks may never answer.
            self._in_flight = False
            self._core.drop()

    def __del__(self) -> None:
        if getattr(self, "_in_flight", False):
            message = (
                f"a {type(self).__name__} was dropped unfinished; call its finish(), or use it in `with`"
            )
            warnings.warn(message, RuntimeWarning, stacklevel=2)


class PendingMove(Pending[_core.PendingMove]):
    """A redistribution or a shift in flight, which keeps its arrays alive. Leaving `with` finishes it.

    Its pieces move only within `test` and `finish`, so all ranks finish several in the same order.
    """

    __slots__ = ()


class PendingSum(Pending[_core.PendingSum]):
    """A sum in flight, which keeps its array alive. Leaving `with` finishes it."""

    __slots__ = ("_out",)

    def __init__(self, _held: _core.PendingSum, _out: Array) -> None:
        super().__init__(_held, None)
        self._out = _out

    def result(self) -> Array:
        """Finishes the sum, and returns the array that holds it."""
        self.finish()
        return self._out
