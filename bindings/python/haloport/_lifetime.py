"""Starting MPI, and ending the whole job when one rank fails."""

import contextlib
import importlib
import sys
import threading
import time
from types import TracebackType
from typing import Any, NoReturn

from . import _core, _other_mpi

# How long a rank that has failed leaves to the others' messages, and to Python's own way out.
_GRACE_SECONDS = 1
_DEADLINE_SECONDS = 4

_ranks = 0
_ends_mpi = False


def start(threads: _core.ThreadLevel) -> _core.Comm:
    global _ranks, _ends_mpi
    _other_mpi.check()
    is_ours = not _core.mpi_is_started()
    try:
        # Any MPI that others have started is taken to offer the level funneled.
        world = _core.start_session(threads if is_ours else _core.ThreadLevel.funneled)
    except _core.Error as error:
        if _core.has_mpi or "without MPI" not in str(error):
            raise
        raise _core.Error(
            f"{str(error).rpartition(';')[0]}; start one rank, or {_other_mpi.REMEDY}"
        ) from None
    _ranks = world.size()
    _other_mpi.check_later_import()
    _ends_mpi = is_ours
    watch_failures()
    return world


def flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()


def _fail(status: int) -> None:
    mpi = _other_mpi.running_mpi4py()
    if sys.flags.inspect or hasattr(sys, "ps1") or (mpi.COMM_WORLD.Get_size() if mpi else _ranks) < 2:
        return
    flush()
    _core.fail_within(_DEADLINE_SECONDS, status)
    if mpi and not _ends_mpi:
        # mpi4py would wait in MPI_Finalize.
        importlib.import_module("mpi4py.run").set_abort_status(status)
        time.sleep(_GRACE_SECONDS)


class _Hook:
    def __init__(self) -> None:
        self.before = sys.excepthook

    def __call__(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        try:
            self.before(kind, error, trace)
        finally:
            _fail(1)


class _ThreadHook:
    def __init__(self) -> None:
        self.before = threading.excepthook

    def __call__(self, failure: threading.ExceptHookArgs) -> None:
        try:
            self.before(failure)
        finally:
            if failure.exc_type is not SystemExit and not (failure.thread and failure.thread.daemon):
                _fail(1)


class _Exit(SystemExit):
    """For an MPI that others end, which they do before the process's status can be seen."""

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        # Only the interpreter, on its way out, reads the code from no frame.
        if name == "code" and sys._getframe().f_back is None and not _ends_mpi:
            _fail(value & 255 or 1 if isinstance(value, int) else 1)
        return value


_plain_exit: Any = None


def _exit(status: Any = None, /) -> NoReturn:
    """Exit the interpreter by raising SystemExit(status). A failure ends the whole job."""
    if status is None or status == 0 or threading.current_thread() is not threading.main_thread():
        _plain_exit(status)
    raise _Exit(status)


def watch_failures() -> None:
    """From the import on, since `sys.exit(main())` looks the function up first."""
    global _plain_exit
    if not isinstance(sys.excepthook, _Hook):
        sys.excepthook = _Hook()
    if not isinstance(threading.excepthook, _ThreadHook):
        threading.excepthook = _ThreadHook()
    if _plain_exit is None:
        _plain_exit, sys.exit = sys.exit, _exit
