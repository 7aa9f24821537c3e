#!/usr/bin/env bash
# Builds programs against the installed package, with CMake and with pkg-config, and runs them on two ranks.
set -euo pipefail
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

cmake -S tests/package/cxx -B consumer -G Ninja
cmake --build consumer
mpiexec -n 2 consumer/consumer | grep 'ghost 11, sum 66'
mpiexec -n 2 consumer/parts square.h5 | grep 'the square sums to 486'

# shellcheck disable=SC2046  # the flags are words of their own
{
  "$CC" examples/c/heat.c $(pkg-config --cflags --libs haloport-c) -lm -o heat_c
  "$FC" examples/fortran/heat.f90 $(pkg-config --cflags --libs haloport-fortran) -o heat_fortran
}
mpiexec -n 2 ./heat_c 8 2 | grep '^checksum'
mpiexec -n 2 ./heat_fortran 8 2 | grep '^checksum'
mpiexec -n 2 haloport check
