#!/usr/bin/env bash
# Deletes a TPU that has no job and that nobody looks at, in case its launcher is gone.
# Each host runs this as root whenever it boots. tpu.sh sets the arguments.
# usage: watchdog.sh IDLE_SECONDS POLL_SECONDS DELETE_COMMAND ...
limit=$1 poll=$2
shift 2
PATH=$PATH:/snap/bin # where Ubuntu's images keep gcloud

is_wanted() {
  local job
  for job in "${NUMERACY_HOMES:-/home}"/*/numeracy/job; do
    [[ ! -f $job/keep ]] || return 0
    [[ ! -f $job/lock ]] || flock --shared --nonblock "$job/lock" true || return 0
    ! rm "$job/seen" 2>/dev/null || return 0 # host.sh puts it back at each visit
  done
  return 1
}

watch() {
  local idle_since=$SECONDS
  while sleep "$poll"; do
    if is_wanted; then
      idle_since=$SECONDS
    elif ((SECONDS - idle_since >= limit)) && "$@"; then
      return
    fi
  done
}

# The boot waits for a startup script, and for its streams.
watch "$@" </dev/null >>"${TMPDIR:-/tmp}/numeracy-watchdog.log" 2>&1 &
