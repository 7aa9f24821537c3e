#!/usr/bin/env bash
# Usage: build_consumers.sh CMAKE COMPILER BUILD_DIR WORK_DIR
# Installs the package, moves it, and builds programs against it with CMake and with pkg-config.
set -euo pipefail
cmake=$1 compiler=$2 build=$3 work=$4
source=$(cd "$(dirname "$0")/consumer" && pwd)

rm -rf "$work"
"$cmake" --install "$build" --prefix "$work/first"
mv "$work/first" "$work/moved"

"$cmake" -S "$source" -B "$work/cmake" -DCMAKE_PREFIX_PATH="$work/moved" -DCMAKE_CXX_COMPILER="$compiler"
"$cmake" --build "$work/cmake"

PKG_CONFIG_PATH=$(find "$work/moved" -name pkgconfig)
export PKG_CONFIG_PATH

# Usage: build PROGRAM PACKAGE
build() {
  # shellcheck disable=SC2162  # pkg-config escapes spaces with backslashes
  read -a flags <<<"$(pkg-config --cflags --libs "$2")"
  "$compiler" -std=c++20 "$source/$1.cpp" "${flags[@]}" -o "$work/pkg_config_$1"
}
build consumer haloport
if [ -e "$work/cmake/parts" ]; then build parts haloport-hdf5; fi
