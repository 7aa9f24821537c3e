# The C++, C and Fortran libraries and the command, for each MPI of variants.yaml. Python installs with pip.
context:
  version: 0.2.0

package:
  name: haloport
  version: ${{ version }}

source:
  path: ..

build:
  string: mpi_${{ mpi }}_h${{ hash }}_0
  skip: not linux
  script:
    - >-
      cmake ${CMAKE_ARGS} -B conda-build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_TESTING=OFF -DHALOPORT_REQUIRE_PARTS=ON -DHALOPORT_EXAMPLES=OFF -DHALOPORT_PYTHON=OFF
      -DHALOPORT_FFTW=OFF -DHALOPORT_METIS=OFF -DHALOPORT_SCALAPACK=OFF
    - cmake --build conda-build --parallel "$CPU_COUNT" --target install

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ compiler('fortran') }}
    - cmake
    - ninja
    - pkg-config
  host:
    - ${{ mpi }}
    - cli11
    - fmt
    - hdf5 * mpi_${{ mpi }}_*
    - libhwloc
    - nlohmann_json
    - openblas
    - yaml-cpp
  run:
    - ${{ mpi }}
  run_exports:
    - ${{ pin_subpackage('haloport', upper_bound='x.x') }}
    - haloport * mpi_${{ mpi }}_*

tests:
  - script: test.sh
    requirements:
      run:
        - ${{ compiler('c') }}
        - ${{ compiler('cxx') }}
        - ${{ compiler('fortran') }}
        - cmake
        - ninja
        - pkg-config
    files:
      source:
        - examples/c/heat.c
        - examples/fortran/heat.f90
        - tests/package/cxx/

about:
  summary: Halo exchange, particles, transposes and restart files for simulations on many MPI ranks
  license: BSD-3-Clause
  license_file: LICENSE
