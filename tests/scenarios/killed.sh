#!/usr/bin/env bash
# Usage: killed.sh COMMAND...
# Runs a job in which a rank is killed, several times. It must fail, and leave no process and no segment.
set -u
segments() { find /dev/shm -name 'haloport*'; }
before=$(segments)
for _ in 1 2 3; do
  output=$("$@" 2>&1) && { echo "the job succeeded: $output"; exit 1; }
  mapfile -t processes < <(sed -n 's/^process //p' <<<"$output")
  if [ ${#processes[@]} = 0 ] || grep -q caught: <<<"$output"; then echo "no rank was killed: $output" && exit 1; fi
  for process in "${processes[@]}"; do
    # A launcher may return before its signals have struck. A zombie has no program.
    while [ -e "/proc/$process/exe" ]; do sleep 0.1; done
  done
  [ "$(segments)" = "$before" ] || { echo "left behind: $(segments)"; exit 1; }
done
