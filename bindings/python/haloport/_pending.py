"""Calls in flight."""

import warnings
from typing import Generic, Literal, Protocol, TypeVar

from . import _core


class InFlight(Protocol):
    def test(self) -> bool: ...
    def finish(self) -> None: ...
    def cancel(self) -> None: ...


Core = TypeVar("Core", bound=InFlight)
Self = TypeVar("Self")


class Pending(Generic[Core]):
    __slots__ = ("_core", "_arrays", "_state")
    _core: Core
    _state: Literal["in flight", "finished", "cancelled", "failed"]

    def __init__(self, _held: Core, _arrays: object) -> None:
        self._core = _held
        self._arrays = _arrays
        self._state = "in flight"

    def test(self) -> bool:
        """Does what needs no waiting, and tells whether that was all."""
        return self._advance(False)

    def finish(self) -> None:
        """Waits until it is over. Does nothing if it is finished or cancelled."""
        self._advance(True)

    def cancel(self) -> None:
        """Gives it up without waiting, and then leaves its arrays alone. Does nothing if it is over."""
        if self._state == "in flight":
            self._state = "cancelled"
            self._core.cancel()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            self.cancel()  # the other ranks may never answer
        elif self._state == "in flight":
            self.finish()

    def __del__(self) -> None:
        if getattr(self, "_state", None) == "in flight":
            del self._core  # before its arrays go, since another thread's wait may be advancing it
            message = (
                f"a {type(self).__name__} was dropped unfinished; call its finish(), or use it in `with`"
            )
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    def _advance(self, wait: bool) -> bool:
        if self._state == "failed":
            raise _core.Error(
                f"{type(self).__name__}: an exception has ended it, so its results did not arrive; start "
                "another"
            )
        if self._state == "in flight":
            try:
                if wait:
                    self._core.finish()
                elif not self._core.test():
                    return False
            except BaseException:
                self._state = "failed"
                self._core.cancel()
                raise
            self._state = "finished"
        return True


class PendingMove(Pending[_core.PendingMove]):
    """A redistribution or a shift in flight, which keeps its arrays alive. Leaving `with` finishes it.

    It moves on whenever its ranks wait in Haloport, so they may finish several in any order. A plan whose
    move was cancelled serves no more.
    """

    __slots__ = ()
