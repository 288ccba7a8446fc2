#!/usr/bin/env bash
# Run a command with a one-node SLURM cluster up:  tests/cluster/with_slurm.sh COMMAND...
# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
# The cluster lives in private namespaces, on their loopback, and leaves /etc/slurm as it is.
set -euo pipefail

if [[ -z "${PRIORBENCH_SLURM:-}" ]]; then
  PRIORBENCH_SLURM=$(mktemp -d) exec unshare --net --uts --mount bash "$0" "$@"
fi

state=$PRIORBENCH_SLURM
chmod 755 "$state"
hostname localhost
ip link set lo up
# The resolver ignores IPv4 unless some address other than 127.0.0.1 exists.
ip address add 127.0.0.2/8 dev lo
# The executor plugin drops SLURM_CONF, so jobs find the config only at its usual path.
mount --bind "$state" /etc/slurm

cat > /etc/slurm/slurm.conf <<CONF
ClusterName=priorbench
SlurmctldHost=localhost(127.0.0.1)
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
ReturnToService=2
# Without accounting, squeue is the only record of finished jobs.
MinJobAge=3600
CONF
mkdir "$state/controller" "$state/node"

daemons=()
start() {
  "$@" > "$state/$1.log" 2>&1 &
  daemons=("$!" "${daemons[@]}")
}
stop() {
  timeout 10 scancel --user root || true
  for daemon in "${daemons[@]}"; do
    kill "$daemon" || true
    wait "$daemon" || true
  done
}
await() {
  for _ in {1..60}; do
    "$@" && return
    sleep 0.5
  done
  echo "SLURM did not start; see the logs in $state" >&2
  return 1
}
node_is_idle() { [[ $(timeout 3 sinfo --noheader --format %T 2> /dev/null) == idle ]]; }
trap stop EXIT

mungekey --create --keyfile "$state/munge.key"
start munged --foreground --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munge.pid" --seed-file "$state/munge.seed"
await test -S "$state/munge.socket"
start slurmctld -D
start slurmd -D
await node_is_idle
"$@"
