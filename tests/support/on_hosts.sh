#!/usr/bin/env bash
# Usage: on_hosts.sh MPIEXEC RANKS_A_HOST RATE... -- COMMAND...
# Runs the command under Open MPI on one host for each RATE, such as 100mbit, at which that host can send.
# The hosts are namespaces of this computer, joined by a bridge, and vanish with the job.
# If SENT_BYTES names a file, it gets a line for each host: the bytes that went out on its link.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
self=$(realpath "$0")

case $1 in
  --agent) # in place of ssh
    exec ip netns exec "$2" unshare --uts --ipc sh -c "hostname $2 && mount -t tmpfs none /dev/shm && ${*:3}" ;;
  --inside) shift ;;
  *) exec unshare --user --map-root-user --net --mount --uts --pid --fork --kill-child --mount-proc "$self" --inside "$@" ;;
esac

launcher=$1 slots=$2
shift 2
mount -t tmpfs none /run
hostname login
echo "127.0.0.1 localhost" >/run/names
echo "10.0.0.254 login" >>/run/names
ip link set lo up
ip link add switch type bridge
ip address add 10.0.0.254/24 dev switch
ip link set switch up
for ((count = 0; $# > 0; ++count)); do
  [ "$1" != -- ] || break
  host=host$count address=10.0.0.$((count + 1))
  ip netns add $host
  ip link add $host type veth peer name eth0 netns $host
  ip link set $host master switch up
  ip -n $host address add $address/24 dev eth0
  for link in lo eth0; do ip -n $host link set $link up; done
  tc -n $host qdisc add dev eth0 root tbf rate "$1" burst 64kb latency 1s
  echo "$address $host" >>/run/names
  echo "$host slots=$slots" >>/run/hostfile
  shift
done
shift
mount --bind /run/names /etc/hosts

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 TMPDIR=/run
# Open MPI 5 reads the launcher's settings under other names.
export {OMPI_MCA_plm_rsh,PRTE_MCA_plm_ssh}_agent="$self --agent" {OMPI_MCA_plm_rsh,PRTE_MCA_plm_ssh}_no_tree_spawn=1
"$launcher" -n $((count * slots)) --hostfile /run/hostfile --bind-to none --mca mpi_yield_when_idle 1 --mca pml ob1 "$@"
if [ -n "${SENT_BYTES:-}" ]; then
  for ((at = 0; at < count; ++at)); do
    tc -n host$at -s qdisc show dev eth0 | awk '$1 == "Sent" { print $2 }'
  done >"$SENT_BYTES"
fi
