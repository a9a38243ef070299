# shellcheck shell=bash disable=SC2154,SC2034  # tpu.sh shares its options with these files
# `tpu.sh run`: sees one job through, from the request for a TPU to its deletion.

# Relays the job's output until it ends, and sets `outcome`.
follow_job() {
  local states misses=0
  while :; do
    if states=$(ask_hosts news); then
      misses=0
      # The order matters: a host that died takes the others down, or leaves them waiting.
      case $states in
        *lost*) outcome=interrupted && return ;;
        *failed*) outcome=failed && return ;;
        *running*) ;;
        *stopped*) outcome=stopped && return ;;
        *interrupted* | *none*) outcome=interrupted && return ;;
        *done*) outcome='done' && return ;;
      esac
    else
      case $(tpu_state) in
        ACTIVE | '') ;;
        REPAIRING) expect_new_host_keys && outcome=interrupted && return ;;
        *) outcome=failed && return ;;
      esac
      # The fault may be this machine's network, so a job that may be well is left alone.
      ((++misses < PATIENCE)) || fail "Lost touch with $name. To rejoin its job, add --reuse."
    fi
    sleep "$poll"
  done
}

attempt_job() {
  outcome=failed
  wait_for_tpu || return 0
  if $inherited; then
    require_tpu
    local states
    states=$(ask_hosts state) || fail "Could not reach $name."
    [[ $states == *running* ]] || install_checkout || return 0
    # Hosts refuse if they are busy with another job, whose TPU is not ours to delete.
    start_job || fail "Could not start the job."
    if $keep; then on_hosts keep || fail "Could not call off the watchdog."; fi
    inherited=false
  else
    install_checkout && start_job || return 0
  fi
  $dry_run || say "The job is running. Ctrl-C leaves it running; to rejoin it, add --reuse."
  follow_job
}

# A preemption looks like any other failure until the API has heard of it.
explain_outcome() {
  [[ $outcome == failed || $outcome == interrupted ]] || return 0
  sleep "$poll"
  case $(tpu_state) in
    PREEMPTED) if [[ -z $flex_start ]]; then outcome=preempted; else outcome='out of time'; fi ;;
    REPAIRING) expect_new_host_keys && outcome=interrupted ;;
    STOPPED) outcome='cancelled: somebody stopped its TPU' ;;
    DELETING | NONE) outcome='cancelled: somebody deleted its TPU' ;;
  esac
}

supervise() {
  local state outcome inherited=false restarted=0
  pack_checkout # Once, so that a resumed job gets the code it began with.
  state=$(tpu_state NONE)
  $keep || add_watchdog
  if [[ $state == NONE ]]; then
    create_tpu
  else
    $reuse || refuse "$name exists already ($state). Add --reuse to take it over, or pick another name."
    may_bill=true inherited=true
  fi

  while :; do
    attempt_job
    explain_outcome
    $dry_run || say "Job $outcome."
    [[ $outcome == preempted || $outcome == interrupted ]] || break
    if ((++restarted > restarts)); then
      say "Giving up after $restarts restarts. The same command goes on from the last checkpoint."
      break
    fi
    say "Restart $restarted of $restarts."
    if [[ $outcome == preempted ]]; then
      delete_tpu # A spot TPU can't be started again, only replaced.
      create_tpu
      expect_new_host_keys
      inherited=false
    else
      on_hosts stop || true # If a host is gone, the next attempt finds out.
    fi
  done

  $keep || delete_tpu
  case $outcome in
    done) return 0 ;;
    preempted | interrupted | stopped | 'out of time') return 143 ;;
    *) return 1 ;;
  esac
}
