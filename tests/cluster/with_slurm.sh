#!/usr/bin/env bash
# Run a command with a three-node SLURM cluster up:  tests/cluster/with_slurm.sh COMMAND...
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
NodeName=DEFAULT CPUs=1 RealMemory=8000
NodeName=node1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001
NodeName=node2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002
NodeName=node3 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17003
SlurmdParameters=config_overrides
PartitionName=main Nodes=ALL Default=YES State=UP PriorityTier=1
PartitionName=urgent Nodes=ALL State=UP PriorityTier=2
# The hard case: SLURM itself requeues neither a preempted job nor that of a dead node.
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
JobRequeue=0
SlurmdTimeout=20
KillWait=5
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/%n
SlurmdLogFile=$state/%n.log
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/%n.pid
ProctrackType=proctrack/linuxproc
ReturnToService=2
# Without accounting, squeue is the only record of finished jobs.
MinJobAge=3600
CONF
mkdir "$state/controller" "$state"/node{1,2,3}

daemons=()
start() {
  "$@" > "$state/$1.log" 2>&1 &
  daemons=("$!" "${daemons[@]}")
}
stop() {
  timeout 10 scancel --user root || true
  # By their files, since a test may have killed a node and started it again.
  for file in "$state"/node?.pid; do
    kill "$(cat "$file")" || true
  done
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
nodes_are_idle() { [[ $(timeout 3 sinfo -h -p main -o '%D %T' 2> /dev/null) == '3 idle' ]]; }
trap stop EXIT

mungekey --create --keyfile "$state/munge.key"
start munged --foreground --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munge.pid" --seed-file "$state/munge.seed"
await test -S "$state/munge.socket"
start slurmctld -D
for node in node{1,2,3}; do
  slurmd -N "$node"
done
await nodes_are_idle
"$@"
