#!/usr/bin/env bash
# Usage: build_consumers.sh CMAKE COMPILER BUILD_DIR WORK_DIR
# Installs the package, moves it, and builds one program against it with CMake and one with pkg-config.
set -euo pipefail
cmake=$1 compiler=$2 build=$3 work=$4
source=$(cd "$(dirname "$0")/consumer" && pwd)

rm -rf "$work"
"$cmake" --install "$build" --prefix "$work/first"
mv "$work/first" "$work/moved"

"$cmake" -S "$source" -B "$work/cmake" -DCMAKE_PREFIX_PATH="$work/moved" -DCMAKE_CXX_COMPILER="$compiler"
"$cmake" --build "$work/cmake"

pc=$(find "$work/moved" -name haloport.pc)
# shellcheck disable=SC2162  # pkg-config escapes spaces with backslashes
read -a flags <<<"$(pkg-config --cflags --libs "$pc")"
"$compiler" -std=c++20 "$source/consumer.cpp" "${flags[@]}" -o "$work/pkg_config_consumer"
