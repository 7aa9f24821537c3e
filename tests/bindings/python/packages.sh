#!/usr/bin/env bash
# Usage: packages.sh
# Installs the Python package by pip, without root, in every way that users do, and runs it from elsewhere.
# It needs a package index, mpicc and mpiexec, and builds three times. PYTHON chooses the interpreter, and OTHER_MPI
# is the suffix of a second MPI's programs. SKBUILD_CMAKE_BUILD_TYPE=None builds faster.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../../.." && pwd)
other=${OTHER_MPI-.mpich}
python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# What a fresh clone would hold, with the changes that are not yet committed.
mkdir "$work/source"
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
  tar -C "$checkout" --null --ignore-failed-read -T - -cf - | tar -C "$work/source" -xf -
cd "$work"

as_user=(env -u PYTHONPATH -u MPICC HOME="$work" PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1 OPENBLAS_NUM_THREADS=1)
if [ "$(id -u)" = 0 ]; then
  python=${PYTHON:-/usr/bin/python3} # root's own may lie where others cannot read
  chown -R nobody "$work"
  as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "${as_user[@]}")
fi
run() { "${as_user[@]}" "$@"; }
expect() { source/tests/support/expect.sh "${@:1:3}" -- "${as_user[@]}" "${@:4}"; }

install() {
  echo "== $1"
  run venv/bin/pip uninstall --yes haloport 2>/dev/null
  run "${@:3}" venv/bin/pip install "$2"
}

# Usage: check LAUNCHER...
check() {
  expect succeeds 1 "cases passed" "$@" venv/bin/python source/tests/bindings/python/run_cases.py \
    {halo,blocks,mesh,particles,spectral,matrix,files}_test
  expect succeeds 1 "^checksum" "$@" venv/bin/python source/examples/python/heat.py 8 2
}

run "$python" -m venv venv
run venv/bin/pip install build numba mypy

echo "== an sdist, and a wheel from it"
run venv/bin/python -m build --sdist --outdir dist source >/dev/null
run MPICC="mpicc$other" venv/bin/pip wheel --no-deps --wheel-dir dist dist/haloport-*.tar.gz
run "$python" -m zipfile --list dist/haloport-*.whl | awk 'NR > 1 { print $1 }' >contents
if grep -E 'tests/|examples/|include/|fortran|reorder|\.so\.|\.cmake|\.pc$' contents; then exit 1; fi
grep -q py.typed contents
grep -q libhaloport_hdf5 contents
install "the wheel" dist/haloport-*.whl
expect succeeds 1 "^MPI: .*mpicc$other" venv/bin/python -m haloport
check "mpiexec$other" -n 2
expect succeeds 1 "^Success" venv/bin/mypy --strict source/examples/python/heat.py

install "the checkout" ./source
check mpiexec -n 2
expect succeeds 1 "^exchanged" venv/bin/python -c "
import haloport, numba
u = haloport.Field(haloport.Grid(haloport.world(), (4,)), ghosts=1)
numba.njit(lambda halo, u: halo.exchange(u))(haloport.Halo(u), u)
print('exchanged')"
if run venv/bin/python -m haloport | grep -q "command: /"; then expect succeeds + plan venv/bin/haloport --help; fi

run git -C source init --quiet
run git -C source add .
run git -C source -c user.name=test -c user.email=test@example.org commit --quiet --message "All of it"
install "a git URL, with nothing but a compiler" "git+file://$work/source" \
  CMAKE_ARGS="$(printf -- '-DCMAKE_DISABLE_FIND_PACKAGE_%s=ON ' MPI MatchingHDF5 BLAS hwloc CLI11)"
check env
expect succeeds 1 "^MPI: none" venv/bin/python -m haloport
expect fails + "MPICC=.* pip install" mpiexec -n 2 venv/bin/python source/examples/python/heat.py
expect fails 1 "not built, since it needs .*CLI11" venv/bin/haloport --help
echo "Every installation works."
