#!/usr/bin/env bash
# Runs numeracy on one or more GPU hosts. Options given to sbatch override those below.
#   sbatch --nodes=2 --gpus-per-node=8 launch/slurm.sh train --config=configs/jem.py:paper --workdir=DIR
#
#SBATCH --job-name=numeracy
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --signal=TERM@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

refuse() { echo "$*" >&2; exit 2; }

[[ -n ${SLURM_JOB_ID:-} && $# -gt 0 ]] || refuse "usage: sbatch [OPTION ...] launch/slurm.sh train --config=..."
[[ ${SLURM_GPUS_ON_NODE:-0} -gt 0 ]] || refuse "This job has no GPUs: give sbatch --gpus-per-node=N."
[[ ${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES} == "$SLURM_JOB_NUM_NODES" ]] ||
  refuse "One task drives all of a node's GPUs: leave out --ntasks and --ntasks-per-node."
command -v numeracy >/dev/null || refuse "numeracy is not on PATH: activate its environment before sbatch."

# Left to itself under Slurm, JAX takes one GPU a process.
JAX_LOCAL_DEVICE_IDS=$(seq -s, 0 $((SLURM_GPUS_ON_NODE - 1)))
export JAX_LOCAL_DEVICE_IDS PYTHONUNBUFFERED=1
if ((SLURM_JOB_NUM_NODES > 1)); then
  shared='train sweep reproduce evaluate tag extract' # those that take --distributed
  [[ $1 == --* || " $shared " == *" $1 "* ]] ||
    refuse "$1 runs on one node: give sbatch --nodes=1. Several nodes take: $shared."
  set -- "$@" --distributed
fi

# The warning before the time limit reaches only the tasks. scancel and preemption reach this
# shell too: it waits while the tasks save, and leaves what comes next to Slurm.
ended_by_slurm=false
trap 'ended_by_slurm=true' TERM

# They reach srun as well, which answers by killing the tasks, unless it can be told not to.
patience=()
if srun --ignore-signals=TERM --version &>/dev/null; then patience=(--ignore-signals=TERM); fi

# 143 is no reason to kill a host that is still saving, but none may hang on a dead peer for long.
status=0
srun --label --kill-on-bad-exit=0 --wait=120 --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
  ${patience[@]+"${patience[@]}"} numeracy "$@" || status=$?

if ((status == 143)) && ! $ended_by_slurm; then
  restarts=${NUMERACY_RESTARTS:-5}
  if ((${SLURM_RESTART_COUNT:-0} < restarts)); then
    echo "Saved. Queueing the job again." >&2
    scontrol requeue "$SLURM_JOB_ID"
  else
    echo "Saved, but giving up after $restarts restarts. The same command goes on from here." >&2
  fi
fi
exit "$status"
