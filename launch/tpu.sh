#!/usr/bin/env bash
# Runs numeracy on a Cloud TPU, single host or pod. See docs/launch.md.
# Keep to bash 3.2, which is what macOS has.
set -eo pipefail

usage() {
  cat <<'END'
usage: launch/tpu.sh COMMAND NAME --zone=ZONE [OPTION ...] [-- NUMERACY_ARGUMENT ...]

  run      create, setup, start, follow the job, resume it if preempted, delete
  create   request the TPU and wait for it
  setup    install this checkout on every host
  start    start the job on every host, and return
  logs     follow the job's output
  status   show the state of the TPU and of each host's job
  stop     make the job save and exit; the TPU stays
  delete   delete the TPU and its request

  --zone=ZONE         default: $CLOUDSDK_COMPUTE_ZONE
  --project=PROJECT   default: gcloud's
  --type=TYPE         v4-N, v5litepod-N, v5p-N or v6e-N; N above 8 is a pod
  --runtime=VERSION   default: the one for the type
  --spot              ask for a spot TPU
  --flex-start=TIME   ask for a flex-start TPU, which the service ends after TIME, such as 6h
  --create-flag=FLAG  pass FLAG to `gcloud ... queued-resources create`; repeatable
  --env=KEY=VALUE     set a variable for the job; repeatable
  --restarts=N        run: resume at most N times (default 5)
  --poll=SECONDS      time between looks at the TPU (default 30)
  --idle-limit=SECONDS
                      run: with no job and no launcher for so long, the TPU deletes itself
                      (default 1800)
  --keep              run: don't delete the TPU at the end
  --reuse             run: take over an existing TPU, and rejoin its job
  --dry-run           print the gcloud commands, and run none

launch/tpu.sh run jem --zone=us-west4-a --type=v5litepod-16 --spot -- \
  train --config=configs/jem.py:paper --workdir=gs://bucket/jem
END
}

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=launch/lib/text.sh
source "$here/lib/text.sh"
# shellcheck source=launch/lib/cloud.sh
source "$here/lib/cloud.sh"
# shellcheck source=launch/lib/job.sh
source "$here/lib/job.sh"
# shellcheck source=launch/lib/supervise.sh
source "$here/lib/supervise.sh"

parse_arguments() {
  action='' name='' zone=$CLOUDSDK_COMPUTE_ZONE project='' type='' runtime=''
  restarts=5 poll=30 idle_limit=1800 flex_start='' track='' keep=false reuse=false dry_run=false
  create_flags=() host_key_flags=() job_env=() job=()
  while (($#)); do
    case $1 in
      --zone=*) zone=${1#*=} ;;
      --project=*) project=${1#*=} ;;
      --type=*) type=${1#*=} ;;
      --runtime=*) runtime=${1#*=} ;;
      --spot) create_flags+=(--spot) ;;
      --flex-start=?*) flex_start=${1#*=} ;;
      --idle-limit=*) idle_limit=${1#*=} ;;
      --create-flag=*) create_flags+=("${1#*=}") ;;
      --env=[A-Za-z_]*=*) job_env+=("${1#*=}") ;;
      --restarts=*) restarts=${1#*=} ;;
      --poll=*) poll=${1#*=} ;;
      --keep) keep=true ;;
      --reuse) reuse=true ;;
      --dry-run) dry_run=true ;;
      -h | --help) usage && exit ;;
      --) job=("${@:2}") && break ;;
      -*) refuse "Unknown option $1. Write --option=value, and put the job's arguments after --." ;;
      *)
        [[ -z $name ]] || refuse "Unexpected $1. Put the job's arguments after --."
        if [[ -z $action ]]; then action=$1; else name=$1; fi
        ;;
    esac
    shift
  done
  location=("--zone=$zone" ${project:+"--project=$project"})
}

# Mistakes are caught here, before anything is billed.
check_arguments() {
  case $action in
    run | start) [[ ${job[0]} == [a-z]* ]] || refuse "$action needs a job: -- train --config=..." ;;
    create | setup | logs | status | stop | delete) ((${#job[@]} == 0)) || refuse "$action takes no job." ;;
    *) refuse "$(usage)" ;;
  esac
  [[ $name =~ ^[[:lower:]][[:lower:][:digit:]-]*$ ]] ||
    refuse "Name the TPU with lower-case letters, digits and hyphens: $action NAME."
  [[ -n $zone ]] || refuse "Give --zone."
  [[ $restarts =~ ^(0|[1-9][0-9]*)$ ]] || refuse "--restarts takes a whole number."
  [[ $poll =~ ^[0-9]+(\.[0-9]+)?$ ]] || refuse "--poll takes a number of seconds."
  [[ $idle_limit =~ ^[1-9][0-9]*$ ]] || refuse "--idle-limit takes a whole number of seconds."
  ((idle_limit > 10#${poll%.*} * 4)) || refuse "--idle-limit must be over four times --poll."
  [[ -z $flex_start || ${create_flags[*]} != *--spot* ]] || refuse "Choose --spot or --flex-start."
  if [[ $action == run || $action == create ]]; then
    [[ $type =~ ^(v4|v5litepod|v5p|v6e)-[1-9][0-9]*$ ]] ||
      refuse "Give --type=v4-N, v5litepod-N (which is v5e), v5p-N or v6e-N."
  fi
  if [[ $action == run ]]; then
    if is_pod; then require_job_for_pod; fi
    require_bucket "the TPU's disks are deleted with it"
  fi
  $dry_run || command -v gcloud >/dev/null || refuse "Install gcloud, the Google Cloud CLI."
}

show_status() {
  local state
  state=$(tpu_state ACTIVE)
  echo "$name: $state"
  [[ $state == ACTIVE ]] || return 0
  ask_hosts state | sort -n -k2
}

finish() {
  local status=$?
  rm -rf "$scratch"
  if $may_bill && ! $dry_run; then
    say "$name is NOT deleted: it is billed while active, with or without a job. To delete it:"
    say "  $(quote "$0" delete "$name" "${location[@]}")"
  fi
  exit "$status"
}

parse_arguments "$@"
check_arguments
scratch=$(mktemp -d)
may_bill=false
trap finish EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM
exec 3>&1 # A dry run prints here, even where gcloud's output would be captured.
if $dry_run; then exec >/dev/null; fi

case $action in
  run) supervise ;;
  create) create_tpu && wait_for_tpu ;;
  setup) require_tpu && pack_checkout && install_checkout ;;
  start) require_tpu && start_job ;;
  logs) require_tpu && on_hosts logs ;;
  stop) require_tpu && on_hosts stop ;;
  status) show_status ;;
  delete) delete_tpu ;;
esac
