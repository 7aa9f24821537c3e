#!/bin/sh
# Usage: preload.sh LIBRARY PROGRAM...
# Adds a library to those that the launcher preloads.
export LD_PRELOAD="$1${LD_PRELOAD:+:$LD_PRELOAD}"
shift
exec "$@"
