# shellcheck shell=bash disable=SC2154,SC2034  # tpu.sh shares its options with these files
# Getting and giving back a TPU. The queued resource and its node have the same name.

readonly PATIENCE=10 # Looks in a row that may go unanswered.
readonly QUEUE_LIMIT=12h # The service would keep a forgotten request for ever, and then bill it.

tpus() {
  local call=(gcloud ${track:+"$track"} compute tpus "$@" "${location[@]}" --quiet)
  if $dry_run; then quote "${call[@]}" >&3; else "${call[@]}" </dev/null 3>&-; fi
}

# Prints the queued resource's state, or its node's, or NONE. Fails if gcloud can't tell.
# A dry run assumes the state $1.
tpu_state() {
  local answer
  if $dry_run; then echo "$1" && return; fi
  if ! answer=$(tpus queued-resources describe "$name" \
    --format='value(state.state,state.stateInitiator)' 2>"$scratch/errors"); then
    grep -q NOT_FOUND "$scratch/errors" && echo NONE && return
    cat "$scratch/errors" >&2
    return 1
  fi
  case $answer in
    SUSPEND*USER) echo DELETING ;; # What somebody deleted must not come back.
    SUSPEND*) echo PREEMPTED ;;
    ACTIVE*) # The node hears of a preemption before its request does.
      answer=$(tpus tpu-vm describe "$name" --format='value(state)' 2>/dev/null) || true
      case $answer in
        PREEMPTED | TERMINATED | UNKNOWN) echo PREEMPTED ;; # None of these can be started again.
        STOPPING | STOPPED) echo STOPPED ;;
        REPAIRING | RESTARTING | REIMAGING) echo REPAIRING ;;
        *) echo ACTIVE ;;
      esac
      ;;
    *) echo "${answer%%[[:space:]]*}" ;;
  esac
}

require_tpu() {
  local state
  state=$(tpu_state ACTIVE) || exit
  [[ $state == ACTIVE ]] || fail "$name is not active in $zone: its state is $state."
  may_bill=true
  $dry_run || type=$(tpus tpu-vm describe "$name" --format='value(acceleratorType)')
}

is_pod() { [[ ${type##*-} -gt 8 ]]; }

default_runtime() {
  case $type in
    v4-*) echo tpu-ubuntu2204-base ;;
    v5litepod-*) echo v2-alpha-tpuv5-lite ;;
    v5p-*) echo v2-alpha-tpuv5 ;;
    v6e-*) echo v2-alpha-tpuv6e ;;
  esac
}

# Only flex-start TPUs have a time limit on the service's side, so the hosts keep one themselves.
add_watchdog() {
  if [[ ${create_flags[*]} =~ startup-script|--metadata-from-file ]]; then
    say "Your metadata takes the watchdog's place: if this launcher dies, nothing deletes $name."
    return
  fi
  local delete=(gcloud compute tpus queued-resources delete "$name" "${location[@]}" --force --async --quiet)
  {
    echo '#!/bin/bash'
    quote set -- "$idle_limit" "$poll" "${delete[@]}"
    cat "$here/watchdog.sh"
  } >"$scratch/watchdog.sh"
  create_flags+=("--metadata-from-file=startup-script=$scratch/watchdog.sh")
}

create_tpu() {
  local create_track='' limits=()
  [[ ${create_flags[*]} == *--valid-until-* ]] || limits+=("--valid-until-duration=$QUEUE_LIMIT")
  if [[ -n $flex_start ]]; then
    create_track=alpha
    limits+=(--provisioning-model=flex-start "--max-run-duration=$flex_start")
  fi
  may_bill=true # Set first: the request can get through even if gcloud fails or is interrupted.
  track=$create_track tpus queued-resources create "$name" --node-id="$name" \
    --accelerator-type="$type" --runtime-version="${runtime:-$(default_runtime)}" \
    "${limits[@]}" "${create_flags[@]}" && return
  [[ $(tpu_state) != NONE ]] || may_bill=false
  fail "Could not create $name."
}

wait_for_tpu() {
  local state previous='' misses=0
  if $dry_run; then return; fi
  while :; do
    if state=$(tpu_state); then
      misses=0
      [[ $state == "$previous" ]] || say "$name is $state."
      previous=$state
      case $state in
        ACTIVE) return 0 ;;
        FAILED) tpus queued-resources describe "$name" --format='value(state.failedData)' >&2; return 1 ;;
        PREEMPTED | STOPPED | DELETING | NONE) return 1 ;;
      esac
    else
      ((++misses < PATIENCE)) || fail "Lost touch with $name."
    fi
    sleep "$poll"
  done
}

delete_tpu() {
  local state tries=0
  may_bill=true
  # A request can't be deleted in the middle of a change of state, so keep trying.
  while :; do
    if state=$(tpu_state ACTIVE) && [[ $state == NONE ]]; then
      say "There is no queued resource $name in $zone."
      break
    elif tpus queued-resources delete "$name" --force; then
      $dry_run || say "Deleted $name."
      break
    fi
    ((++tries < 3 * PATIENCE)) || fail "Could not delete $name."
    sleep "$poll"
  done
  may_bill=false
}
