#!/bin/bash
# with_slurm.sh FOLDER COMMAND...: run COMMAND beside a one-node Slurm whose files lie in FOLDER. Needs root.
# The cluster has its own network, mounts and processes, so it cannot touch the machine's Slurm, and ends with COMMAND.
set -euo pipefail

if [ $$ != 1 ]; then
    exec unshare --net --mount --uts --pid --fork --mount-proc --kill-child bash "$0" "$@"
fi

folder=$1
shift
mkdir -p "$folder"/{etc,state,spool}
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # with 127.0.0.1 alone, getaddrinfo finds no address

cat >"$folder/etc/slurm.conf" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$folder/munge.socket
SlurmUser=root
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
JobCompType=jobcomp/filetxt
JobCompLoc=$folder/jobs.txt
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
END
mount --bind "$folder/etc" /etc/slurm  # a job step looks for it only here

(umask 077 && head -c 128 /dev/urandom >"$folder/munge.key")
munged --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" --pid-file "$folder/munge.pid" \
    --log-file "$folder/munge.log" --seed-file "$folder/munge.seed"
slurmctld
slurmd
for _ in $(seq 100); do
    [ "$(sinfo --noheader --format %T)" = idle ] && break
    sleep 0.2
done
"$@"
