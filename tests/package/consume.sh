#!/usr/bin/env bash
# Usage: consume.sh STEP BUILD_DIR WORK_DIR [ARGUMENT]
# Unpacks the archive of a build, and uses it from outside as other projects do.
set -euo pipefail
step=$1 build=$2 work=$3 prefix="$3/unpacked here"
here=$(cd "$(dirname "$0")" && pwd)
examples=$here/../../examples

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
cmake=$(cached CMAKE_COMMAND) cc=$(cached CMAKE_C_COMPILER) cxx=$(cached CMAKE_CXX_COMPILER)
PKG_CONFIG_PATH=$prefix/$(cached CMAKE_INSTALL_LIBDIR)/pkgconfig
export PKG_CONFIG_PATH

# Usage: configure PROJECT FOLDER [OPTION...]
configure() {
  CC=$cc CXX=$cxx "$cmake" -S "$here/$1" -B "$work/$2" -DCMAKE_PREFIX_PATH="$prefix" -DEXAMPLES="$examples" \
    --no-warn-unused-cli "${@:3}"
}
with_cmake() { configure "$1" "$1" && "$cmake" --build "$work/$1"; }

# Usage: with_pkg_config PACKAGE OUTPUT COMPILER [ARGUMENT...]
with_pkg_config() {
  # shellcheck disable=SC2162  # pkg-config escapes spaces with backslashes
  read -a flags <<<"$(pkg-config --cflags --libs "$1")"
  "${@:3}" "${flags[@]}" -lm -o "$work/$2"
}

case $step in
  unpack)
    rm -rf "$work"
    mkdir -p "$prefix"
    "$(cached CMAKE_CPACK_COMMAND)" --config "$build/CPackConfig.cmake" -B "$work/archive"
    tar -xf "$work"/archive/haloport-*.tar.gz -C "$prefix" --strip-components=1
    rm -r "$work/archive"
    ! grep -rlI -e "$build" -e "$(cd "$here/../.." && pwd)" "$prefix" ;;
  symbols)
    for library in "$prefix"/lib*/libhaloport{,_c,_hdf5}.so; do
      [ -e "$library" ] || continue
      readelf -d "$library" | grep 'SONAME.*\.so\.0'
      if nm -DC --defined-only "$library" | cut -d' ' -f3- | grep -vE '^((typeinfo|vtable)[a-z ]* for )?haloport(::|_)'; then exit 1; fi
      if nm -DC --defined-only "$library" | grep -E ' haloport::(transport|placement|diagnosis|bindings)::'; then exit 1; fi
    done ;;
  cxx)
    with_cmake cxx
    with_pkg_config haloport pkg_config_consumer "$cxx" -std=c++20 "$here/cxx/consumer.cpp"
    [ ! -e "$work/cxx/parts" ] || with_pkg_config haloport-hdf5 pkg_config_parts "$cxx" -std=c++20 "$here/cxx/parts.cpp" ;;
  c)
    with_cmake c
    with_pkg_config haloport-c pkg_config_c "$cc" -std=c99 -pedantic -Wall -Wextra -Werror "$examples/c/heat.c"
    printf '#include <haloport.h>\nint main() { return *haloport_last_error(); }\n' >"$work/old.cpp"
    with_pkg_config haloport-c old "$cxx" -std=c++11 -pedantic -Wall -Wextra -Werror "$work/old.cpp" && "$work/old" ;;
  fortran)
    with_cmake fortran
    mkdir -p "$work/make" && cp "$examples"/fortran/{Makefile,heat.f90} "$work/make"
    make -C "$work/make" FC="$4" FFLAGS=-O0
    cd "$work" && with_pkg_config haloport-fortran pkg_config_fortran "$4" "$examples/fortran/heat.f90" ;;
  fortran_flags) configure fortran_flags fortran_flags -DMPI_C_COMPILER="$(cached MPI_C_COMPILER)" \
    -DMPI_Fortran_COMPILER="$here/fortran_flags/no_fortran.sh" &&
    "$cmake" --build "$work/fortran_flags" ;;
  fronts)
    with_cmake fronts
    ls "$prefix"/share/haloport/bridge/communicator_mpi.h ;;
  unknown_component) configure c unknown -DMORE=Ada ;;
  other_mpi_cmake) configure c other -DMPI_C_COMPILER="$4" ;;
  other_mpi_header) "$4" -I"$prefix/include" -fsyntax-only "$examples/c/heat.c" ;;
  # The compiler cannot tell here, since Fortran's handles are all integers.
  other_mpi_linked) cd "$work" && with_pkg_config haloport-fortran other_mpi "$4" "$here/fortran/other_mpi.f90" && ./other_mpi ;;
  subdirectory) configure subdirectory subdirectory -DHALOPORT_MPI=OFF ;;
esac
