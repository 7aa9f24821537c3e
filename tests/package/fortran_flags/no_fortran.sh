#!/bin/sh
# Stands for the Fortran compiler of an MPI that was built without Fortran.
echo "This MPI has no Fortran." >&2
exit 1
