#!/usr/bin/env bash
# Usage: run.sh HALOPORT MPIEXEC [HOSTS RANKS_A_HOST X Y Z]
# Runs an unmodified LAMMPS on hosts made of namespaces, in launch order and with a rank file from
# `haloport plan`. It requires the same thermodynamic output, and counts the bytes on the hosts' links.
# MPIEXEC is Open MPI 4's, and the box has X by Y by Z lattice cells of four atoms.
set -euo pipefail
[ $# = 2 ] || [ $# = 7 ] || { echo "Usage: $0 HALOPORT MPIEXEC [HOSTS RANKS_A_HOST X Y Z]" >&2; exit 2; }
here=$(cd "$(dirname "$0")" && pwd)
haloport=$1 launcher=$2 hosts=${3:-4} slots=${4:-4} x=${5:-12} y=${6:-12} z=${7:-48}
lammps=$(command -v lmp) || { echo "run.sh needs LAMMPS's lmp; install lammps" >&2; exit 1; }
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

rates=()
for ((host = 0; host < hosts; ++host)); do
  rates+=(10gbit)
  echo "host$host slots=$slots" >>"$work/hosts"
done

# Usage: simulate NAME [LAUNCHER_OPTION...]
# A rank file names a core for each rank, so the hosts claim to have that many.
simulate() {
  HWLOC_SYNTHETIC="package:1 core:$slots pu:1" OMP_NUM_THREADS=1 SENT_BYTES=$work/$1.bytes \
    "$here/../../tests/support/on_hosts.sh" "$launcher" "$slots" "${rates[@]}" -- "${@:2}" \
    "$lammps" -in "$here/melt.lmp" -var x "$x" -var y "$y" -var z "$z" -log none >"$work/$1.log" 2>&1 </dev/null ||
    { cat "$work/$1.log" >&2; exit 1; }
  sed -n '/^ *Step /,/^Loop time/p' "$work/$1.log" | sed '$d' >"$work/$1.thermo"
}

total() { awk '{ sum += $1 } END { printf "%.0f", sum }' "$work/$1.bytes"; }

simulate default
grid=$(awk '/MPI processor grid/ { print $1 "x" $3 "x" $5; exit }' "$work/default.log")
"$haloport" plan --hostfile "$work/hosts" --ranks "$grid" --cells "${x}x${y}x$z" --periodic --order last-fastest \
  --rankfile "$work/ranks" | sed '/^Launch/,$d'
simulate placed --rankfile "$work/ranks"

cat "$work/placed.thermo"
if [ ! -s "$work/placed.thermo" ] || ! diff "$work/default.thermo" "$work/placed.thermo"; then
  echo "The two runs do not give the same thermodynamic output." >&2
  exit 1
fi
echo "Both runs print these same digits."
awk -v before="$(total default)" -v after="$(total placed)" 'BEGIN {
  printf "Bytes sent between hosts: %.1f MB in launch order, %.1f MB placed (%.0f%%)\n", before / 1e6, after / 1e6, 100 * after / before
}'
