#!/usr/bin/env bash
# Usage: heat.sh HEAT PICTURE RANK_COUNTS [LAUNCHER...]   with @ for the launcher's rank count
# The heat example converges as the square of the cell size, and gives the same bits on every rank count.
set -euo pipefail
heat=$1 picture=$2 rank_counts=$3
shift 3
launcher=("$@")

run() { "${launcher[@]/#@/$1}" "$heat" "${@:2}"; }
value() { sed -n "s/^$1[^:]*: \([^ ]*\).*/\1/p"; }

rm -f "$picture"
coarse=$(run 1 24 10 "$picture")
fine=$(run 1 48 40)
grep -q '</svg>' "$picture"
awk -v coarse="$(value error <<<"$coarse")" -v fine="$(value error <<<"$fine")" \
  'BEGIN { print "errors:", coarse, fine; exit !(fine < 0.01 && coarse / fine > 3.5 && coarse / fine < 4.5) }'

expected=$(value checksum <<<"$coarse")
for ranks in $rank_counts; do
  found=$(run "$ranks" 24 10 | value checksum)
  echo "$ranks ranks: $found"
  [ -n "$found" ] && [ "$found" = "$expected" ] || exit 1
done

# Nor does the order of the ranks change a bit.
ranks=${rank_counts##* }
for setting in HALOPORT_SHUFFLE=1 HALOPORT_MACHINE=torus:2x2/2; do
  found=$("${launcher[@]/#@/$ranks}" env "$setting" "$heat" 24 10 | value checksum)
  echo "$ranks ranks with $setting: $found"
  [ "$found" = "$expected" ] || exit 1
done
