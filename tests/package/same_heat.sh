#!/usr/bin/env bash
# Usage: same_heat.sh REFERENCE PROGRAM... -- LAUNCHER...
# Each program, under the launcher, prints the checksum of the reference.
set -euo pipefail
checksum() { printf '%a' "$("$@" 20 10 | sed -n 's/^checksum: \([^ ]*\).*/\1/p' | grep .)"; }

programs=()
while [ "$1" != -- ]; do
  programs+=("$1")
  shift
done
shift
expected=$(checksum "$@" "${programs[0]}")
[ "$expected" != "$(printf %a 0)" ]
for program in "${programs[@]:1}"; do
  interpreter=()
  [[ $program != *.py ]] || interpreter=("$PYTHON")
  found=$(checksum "$@" "${interpreter[@]}" "$program")
  echo "$program: $found, against $expected"
  [ "$found" = "$expected" ]
done
