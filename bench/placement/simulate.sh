#!/usr/bin/env bash
# Usage: simulate.sh [placement|peers]
# Builds the library with SimGrid's MPI, and runs 512 ranks on a simulated torus and fat tree: a halo in launch order
# and placed, or exchanges with many peers beside plain MPI. The networks are not calibrated to any real one.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
build=$source/build/simgrid
command -v smpirun >/dev/null || { echo "simulate.sh needs SimGrid; install libsimgrid-dev" >&2; exit 1; }

# Its programs are shared objects, which CMake's checks cannot run without this.
SMPI_PRETEND_CC=1 cmake -S "$source" -B "$build" -G Ninja -DCMAKE_CXX_COMPILER=smpicxx -DMPI_CXX_COMPILER=smpicxx \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 -DHALOPORT_C=OFF -DHALOPORT_FRONTS=OFF -DCMAKE_UNITY_BUILD_BATCH_SIZE=32 \
  -DBUILD_TESTING=OFF -DHALOPORT_EXAMPLES=OFF -DCMAKE_DISABLE_FIND_PACKAGE_hwloc=ON >/dev/null
cmake --build "$build" --target simulated_{halo,peers}
cd "$build"

# Only the set-up uses collectives; these have few messages to simulate.
collectives=(--cfg=smpi/{allreduce:rdb,allgather:bruck,barrier:ompi_recursivedoubling,bcast:binomial_tree})

# Usage: simulate TITLE MACHINE NODES TOPOLOGY PARAMETERS SECONDS_OF_MPI_TEST PROGRAM...
simulate() {
  local title=$1 machine=$2 nodes=$3 topology=$4 parameters=$5 poll=$6 rank
  shift 6
  cat >platform.xml <<XML
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-$((nodes - 1))" speed="1Gf" core="$((512 / nodes))"
           topology="$topology" topo_parameters="$parameters" bw="10GBps" lat="0.5us"
           loopback_bw="100GBps" loopback_lat="0.1us"/>
</platform>
XML
  for ((rank = 0; rank < 512; ++rank)); do echo "n$((rank * nodes / 512))"; done >hosts
  echo "Simulated $title: $*"
  # Only the network takes time, at the links' plain rates.
  HALOPORT_TRANSPORT=mpi HALOPORT_MACHINE=$machine smpirun -np 512 -platform platform.xml -hostfile hosts \
    --cfg=smpi/simulate-computation:no --cfg=network/model:CM02 --cfg=smpi/test:"$poll" --cfg=smpi/iprobe:1e-6 \
    --cfg=smpi/grow-injected-times:no "${collectives[@]}" --log=root.thres:error "$@" 2>&1 |
    grep --line-buffered -v 'while MPI ends: .*MPI_ERR_OTHER' # SimGrid refuses the calls that MPI allows inside MPI_Finalize
}

{
  echo "haloport-machine 1"
  for leaf in {0..7}; do printf 'switch s%d\nnodes 8 slots=8 switch=s%d\n' "$leaf" "$leaf"; done
} >tree.machine

unset HALOPORT_SHUFFLE HALOPORT_TIMEOUT
export HALOPORT_WARN_AFTER=never # simulating takes real minutes
# On a node, MPI stands in for shared memory here, so its pieces get that size.
export HALOPORT_NODE_EAGER=131072
if [ "${1:-placement}" = placement ]; then
  halo=(1e-6 bin/simulated_halo)
  # SimGrid numbers a torus with the first axis fastest.
  simulate "8x4x4 torus, 4 ranks a node" torus:8x4x4/4 128 TORUS 4,4,8 "${halo[@]}" 384 384 384
  simulate "8x8x8 torus, 1 rank a node" torus:8x8x8 512 TORUS 8,8,8 "${halo[@]}" 8192 4096
  simulate "fat tree of 8 leaves with 8 nodes and 4 uplinks, 8 ranks a node" tree.machine 64 FAT_TREE "2;8,8;1,4;1,1" "${halo[@]}" 384 384 384
else
  simulate "full fat tree of 32 leaves with 16 nodes, 1 rank a node" cluster:512x1 512 FAT_TREE "2;16,32;1,16;1,1" 0 bin/simulated_peers
fi
