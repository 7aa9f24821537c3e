#!/usr/bin/env bash
# Usage: carry.sh ARCHIVE PIP   Packs what a machine without a network may lack: GoogleTest, nanobind and Debian's MPICH.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/mpich/{bin,lib} "$(dirname "$1")"
cp -r /usr/src/googletest "$work"
"$2" install --quiet --disable-pip-version-check --no-deps --target "$work/python" nanobind

triplet=$(cc -print-multiarch)
cp -rL "/usr/include/$triplet/mpich" "$work/mpich/include"
cp /usr/bin/{mpiexec.hydra,hydra_pmi_proxy} "$work/mpich/bin"
# CMake asks this wrapper where MPI lies, wherever the archive is unpacked.
cat >"$work/mpich/bin/mpicxx" <<'WRAPPER'
#!/bin/sh
root=$(cd "$(dirname "$0")/.." && pwd)
[ "$1" = -show ] && echo "c++ -I$root/include -L$root/lib -lmpich"
WRAPPER
chmod +x "$work/mpich/bin/mpicxx"
cp -P "/usr/lib/$triplet"/libmpich.so* "$work/mpich/lib"
ldd "$work"/mpich/bin/*hydra* "$work/mpich/lib/libmpich.so" | awk '$2 == "=>" && $1 !~ /^lib(c|m|resolv)\.so/ { print $3 }' | sort -u |
  xargs cp -L -t "$work/mpich/lib"
tar -C "$work" -czf "$1" .
du -h "$1"
