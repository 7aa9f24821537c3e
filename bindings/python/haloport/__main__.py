"""`python -m haloport` tells how this copy was built."""

from pathlib import Path

from . import _command, _core, _other_mpi

print(f"Haloport {_core.version} in {Path(__file__).parent}")
if _core.has_mpi:
    print(f"MPI: {_other_mpi.library()}, from {_core.mpi_compiler}")
else:
    print(f"MPI: none, so every program runs as one rank; for more, {_other_mpi.REMEDY}")
print("matrix products:", "on" if _core.has_blas else "off (needs a BLAS, such as OpenBLAS)")
print("restart files and series:", "on" if _core.has_hdf5 else "off (needs HDF5, serial or for this MPI)")
print("the haloport command:", _command.program() or f"off (needs {_command.NEEDS})")
