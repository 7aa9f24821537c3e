#!/usr/bin/env bash
# Usage: check.sh [rehearse]   The whole check on a real GPU. It goes on after a failure, and ends with a summary.
# A rehearsal takes the stand-in driver, so it leaves out what needs CUDA's runtime.
set -euo pipefail
cd "$(dirname "$0")/../../.."
rehearsal=${1:-}
folder=$PWD/build/gpu
carried=$folder/carried
bin=$folder/bin
python=$(command -v "${PYTHON:-python3}")
mkdir -p "$carried"
[ ! -f build/carry/gpu.tar.gz ] || tar -C "$carried" -xzf build/carry/gpu.tar.gz
export PYTHONPATH=$folder/haloport/python:$carried/python PYTHONDONTWRITEBYTECODE=1 HALOPORT_TIMEOUT=60
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

summary=()
failed=0
skip() { summary+=("skipped: $1"); }
# Usage: step NAME COMMAND...
step() {
  echo "== $1"
  if timeout 150 "${@:2}"; then summary+=("passed: $1"); else summary+=("FAILED: $1") && failed=1; fi
}

options=(-DCMAKE_BUILD_TYPE=Release -DCARRIED="$carried" -DPython_EXECUTABLE="$python" -DCMAKE_CUDA_ARCHITECTURES=75)
launcher=(mpiexec -n)
if [ -d "$carried/mpich" ]; then
  export LD_LIBRARY_PATH=$carried/mpich/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  launcher=("$carried/mpich/bin/mpiexec.hydra" -launcher fork -n)
  options+=(-DHALOPORT_HDF5=OFF -DMPI_CXX_COMPILER="$carried/mpich/bin/mpicxx")
  skip "files, since HDF5 is not carried"
elif ! command -v mpiexec >/dev/null; then
  launcher=()
  options+=(-DHALOPORT_MPI=OFF)
  skip "several ranks, since there is no MPI; see ./dev gpu carry"
fi
cmake -S tests/device/gpu -B "$folder" -G Ninja "${options[@]}" | grep Haloport:
cmake --build "$folder" | tail -n 30

if [ -n "$rehearsal" ]; then
  export LD_LIBRARY_PATH=$folder/stand_in${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} PYTHONPATH=$PYTHONPATH:$PWD/tests/device/stand_in
else
  nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
fi

tests=("$bin/device_tests" --gtest_brief=1 '--gtest_filter=Device.*')
step "tests on 1 rank" "${tests[@]}"
two=(env)
if [ ${#launcher[@]} -gt 0 ]; then
  two=("${launcher[@]}" 2)
  step "tests on 2 ranks" "${two[@]}" "${tests[@]}"
  step "two ranks use CUDA IPC" env TEST_MEDIUM="with CUDA IPC" "${two[@]}" "${tests[@]}" '--gtest_filter=*Description*'
  step "tests on 4 ranks" "${launcher[@]}" 4 "${tests[@]}"
  step "tests on 2 ranks through MPI" env HALOPORT_TRANSPORT=mpi "${two[@]}" "${tests[@]}"
fi

if [ -n "$rehearsal" ]; then
  skip "compute-sanitizer, the CUDA example and its benchmark, which need a real driver"
else
  step "the CUDA example" tests/package/same_heat.sh "$bin/heat" "$bin/heat_cuda" -- "${two[@]}"
  if compute-sanitizer --error-exitcode 1 "$bin/heat_cuda" 4 0 >/dev/null 2>&1; then
    few='--gtest_filter=*HostsBits:*Redistribution*'
    step "compute-sanitizer, memory" compute-sanitizer --error-exitcode 1 "${tests[@]}" "$few"
    step "compute-sanitizer, races" compute-sanitizer --error-exitcode 1 --tool racecheck "${tests[@]}" "$few"
  else
    skip "compute-sanitizer, which does not run here"
  fi
  step "the benchmark against kernels ran; see its figures" "$bin/device_bench"
fi

if "$python" -c 'import haloport, cupy'; then
  "$python" -c 'import torch' 2>/dev/null || skip "PyTorch, which is not installed"
  step "tests from Python" "${two[@]}" "$python" tests/bindings/python/run_cases.py device_test
  step "the CuPy example" env PYTHON="$python" tests/package/same_heat.sh "$bin/heat" examples/python/heat_cupy.py -- "${two[@]}"
  step "the benchmark against CuPy ran; see its figures" "$python" bench/python/device.py ${rehearsal:+2}
else
  skip "Python, which needs its headers, nanobind and CuPy"
fi

skip "Fortran, and a GPU-aware MPI"
printf '%s\n' "== summary" "${summary[@]}"
exit $failed
