"""Halo exchange, ports and collectives for simulations on a process grid, on NumPy arrays.

    grid = haloport.Grid(haloport.world(), cells=(64, 48, 32), periodic=True)
    u = haloport.Field(grid, ghosts=1)
    halo = haloport.Halo(u)
    halo.exchange(u)

Importing it starts no MPI.
"""

from . import _core, _lifetime
from ._block_field import BlockField, Quantity, fill_corners
from ._blocks import Block, BlockGrid, Contact, Domain, deal_blocks, near_sea
from ._box import Box, LocalBox
from ._comm import Comm, Ensemble, Located, use_own_device, world
from ._core import Error
from ._exact_sum import ExactSum
from ._field import Field
from ._field_sums import dot, exact_dot, exact_sum
from ._field_sums import max as max
from ._field_sums import min as min
from ._field_sums import sum as sum
from ._files import Series, read_hdf5, write_hdf5
from ._grid import Grid, ProcessGrid
from ._halo import Halo, HaloPeer, PendingExchange
from ._index_map import IndexMap, NeighbourLists
from ._matrix import Matrix, Shift, gemm, shift_columns, shift_rows
from ._particles import Particles, PendingGhosts
from ._pending import PendingMove
from ._placement import Loads, Machine, Place, Placement, Sites
from ._ports import Port, Ports, Wire, fan, ring, torus
from ._redistribution import Redistribution, gather, redistribute, scatter, transpose
from ._started_sum import PendingSum
from ._walls import Ghosts, Wall, Walls

__version__: str = _core.version
has_mpi: bool = _core.has_mpi
"""False if this copy was built without MPI, and so runs as one rank."""
has_hdf5: bool = _core.has_hdf5
"""False if this copy was built without HDF5, so that calls on files say what to install."""
no_rank: int = -1
"""Stands for the neighbour beyond a wall."""


def under_launcher() -> bool:
    """Whether a launcher such as mpiexec or srun started this process. It starts no MPI."""
    return _core.under_launcher()


def wall_time() -> float:
    """Seconds since some moment of this process, on a clock that never goes back."""
    return _core.wall_time()


# Without sum, min and max, so that `import *` leaves Python's own alone.
__all__ = [
    "Block", "BlockField", "BlockGrid", "Box", "Comm", "Contact", "Domain", "Ensemble", "Error", "ExactSum",
    "Field", "Ghosts", "Grid", "Halo", "HaloPeer", "IndexMap", "Loads", "LocalBox", "Located", "Machine",
    "Matrix", "NeighbourLists", "Particles", "PendingExchange", "PendingGhosts", "PendingMove", "PendingSum",
    "Place", "Placement", "Port", "Ports", "ProcessGrid", "Quantity", "Redistribution", "Series", "Shift",
    "Sites", "Wall", "Walls", "Wire", "deal_blocks", "dot", "exact_dot", "exact_sum", "fan", "fill_corners",
    "gather", "gemm", "has_hdf5", "has_mpi", "near_sea", "no_rank", "read_hdf5", "redistribute", "ring",
    "scatter", "shift_columns", "shift_rows", "torus", "transpose", "under_launcher", "use_own_device",
    "wall_time", "world", "write_hdf5",
]  # fmt: skip

# Tracebacks, help() and pickles name the public place.
for _name in [*__all__, "sum", "min", "max"]:
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__

_lifetime.watch_failures()
