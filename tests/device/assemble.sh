#!/usr/bin/env bash
# Usage: assemble.sh TOOLKIT_BIN PTX   Assembles it for every architecture that the toolkit knows.
set -euo pipefail
architectures=$("$1/nvcc" --list-gpu-code)
for architecture in ${architectures:?}; do
  "$1/ptxas" --warning-as-error --warn-on-spills --gpu-name "$architecture" "$2" --output-file /dev/null
  echo "$architecture"
done
