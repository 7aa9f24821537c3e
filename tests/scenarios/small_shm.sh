#!/usr/bin/env bash
# Usage, in a mount namespace of its own: small_shm.sh COMMAND...
# Runs the command with Docker's 64 MB of /dev/shm, and fails if it leaves a segment of ours there.
set -eu
mount -t tmpfs -o size=64m none /dev/shm
"$@"
! find /dev/shm -name 'haloport*' | grep .
