#!/usr/bin/env bash
# Usage: expect.sh succeeds|fails [COUNT PATTERN]... -- COMMAND...
# Runs the command, and checks its status and how many lines of its output match each pattern.
# A COUNT of + means at least one.
set -u
outcome=$1
shift
checks=()
while [ "$1" != -- ]; do
  checks+=("$1" "$2")
  shift 2
done
shift

# The input never ends: MPICH's launcher dies of SIGPIPE if it passes the end on to a job that is already over.
output=$("$@" 2>&1 <> <(:)) && actual=succeeds || actual=fails
printf '%s\n' "$output"
[ "$actual" = "$outcome" ] || { echo "expected a command that $outcome, but it $actual"; exit 1; }
set -- "${checks[@]}"
while [ $# -gt 0 ]; do
  found=$(grep -cE -- "$2" <<<"$output")
  if [ "$1" != "$found" ] && { [ "$1" != + ] || [ "$found" = 0 ]; }; then
    echo "expected $1 lines with '$2', but found $found"
    exit 1
  fi
  shift 2
done
