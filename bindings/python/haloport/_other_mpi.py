"""Living with mpi4py, which is never imported unasked."""

import ctypes
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from . import _core

REMEDY = "install it again with: MPICC=/path/to/mpicc pip install --force-reinstall --no-cache-dir ..."
_MODULE = "mpi4py.MPI"


def running_mpi4py() -> Any:
    mpi = sys.modules.get(_MODULE)
    return mpi if mpi and mpi.Is_initialized() and not mpi.Is_finalized() else None


def _mpi_of(module_file: str) -> tuple[int | None, str] | None:
    """The address that tells one loaded MPI from another, and its name."""
    try:
        function = ctypes.CDLL(module_file, os.RTLD_LAZY | os.RTLD_LOCAL).MPI_Get_library_version
    except (OSError, AttributeError):
        return None
    text = ctypes.create_string_buffer(1 << 14)
    function(text, ctypes.byref(ctypes.c_int()))
    name = text.value.decode(errors="replace").partition("\n")[0].partition(",")[0]
    return ctypes.cast(function, ctypes.c_void_p).value, " ".join(name.split())


def library() -> str:
    """The name and version of Haloport's MPI."""
    found = _mpi_of(_core.__file__)
    return found[1] if found else "an MPI"


def _refuse(theirs: str) -> None:
    raise _core.Error(
        f"mpi4py uses {theirs}, but Haloport was built with another MPI, {library()} ({_core.mpi_compiler}); "
        f"give mpi4py that MPI, or for Haloport {REMEDY}"
    )


def _compare(module_file: str | None) -> None:
    ours, theirs = _mpi_of(_core.__file__), module_file and _mpi_of(module_file)
    if ours and theirs and ours[0] != theirs[0]:
        _refuse(theirs[1])


def check() -> None:
    """Raises if an mpi4py that has been imported stands on another MPI."""
    mpi = sys.modules.get(_MODULE)
    if mpi is None or not _core.has_mpi:
        return
    _compare(mpi.__file__)
    vendor = mpi.get_vendor()[0]
    if vendor == ("MPICH" if _core.is_open_mpi else "Open MPI"):
        _refuse(vendor)
    if mpi.Is_initialized() and not _core.mpi_is_started():
        _refuse(vendor)


class _ImportCheck:
    """Looks at mpi4py's module before it starts a second MPI in this process."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != _MODULE:
            return None
        for finder in sys.meta_path:
            spec = None if finder is self else finder.find_spec(name, path, target)
            if spec is not None:
                _compare(spec.origin)
                return spec
        return None


def check_later_import() -> None:
    if _core.has_mpi and _MODULE not in sys.modules:
        sys.meta_path.insert(0, _ImportCheck())


def adopt(comm: object) -> _core.Comm:
    mpi = sys.modules.get(_MODULE)
    if mpi is None or not isinstance(comm, mpi.Comm):
        raise TypeError(
            f"the communicator is of type {type(comm).__name__}; give haloport.world(), another "
            "haloport.Comm, or a communicator of mpi4py"
        )
    if not _core.has_mpi:
        raise _core.Error(f"this Haloport was built without MPI, so it cannot use mpi4py's; {REMEDY}")
    check()
    if not running_mpi4py():
        raise _core.Error("Comm: MPI has not been started, or has been finalized; use it between the two")
    return _core.adopt(comm.py2f())


def lend(comm: _core.Comm) -> Any:
    if not _core.has_mpi:
        raise _core.Error(f"Comm.mpi: this Haloport was built without MPI; {REMEDY}")
    from mpi4py import MPI

    class Lent(MPI.Intracomm):
        owner = comm

    check()
    return Lent(MPI.Intracomm.f2py(_core.handle_of(comm)))
