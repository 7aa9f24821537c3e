#!/usr/bin/env bash
# Usage, in a mount namespace of its own: small_disk.sh tmpfs|ext2 COMMAND...
# Runs the command in a folder on a disk of 1 MiB. ext2 cannot reserve room ahead.
set -eu
work=$(mktemp -d)
trap 'umount -l "$work/disk"; rm -rf "$work"' EXIT
mkdir "$work/disk"
if [ "$1" = tmpfs ]; then
  mount -t tmpfs -o size=1m none "$work/disk"
else
  mkfs.ext2 -q "$work/image" 1M >/dev/null
  mount -o loop "$work/image" "$work/disk"
fi
(cd "$work/disk" && "${@:2}")
