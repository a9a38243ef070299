#!/usr/bin/env bash
# Installs and runs one job on one host. tpu.sh copies it there, beside numeracy.tgz.
# gcloud runs a command again when ssh drops, so each must be safe to repeat.
# shellcheck disable=SC2329  # the last line calls the host_* functions by name
set -euo pipefail

root=$HOME/numeracy
job=$root/job
export PATH=$root/venv/bin:$HOME/.local/bin:$PATH
worker="worker ${HOSTNAME##*-w-}" # A pod's hosts are named ...-w-0, ...-w-1, and so on.
mkdir -p "$job"
touch "$job/seen" # for watchdog.sh

fail() { echo "$HOSTNAME: $*" >&2; exit 1; }

# The job holds this lock. Unlike a process id, it can't outlast a crash or a reboot.
is_running() { ! flock --shared --nonblock "$job/lock" true; }

host_install() {
  ! is_running || fail "a job is running; stop it before installing other code."
  rm -rf "$root/source" && mkdir "$root/source"
  tar -xzf "$HOME/numeracy.tgz" -C "$root/source"
  cd "$root/source"
  # The images' own Python is too old, so uv brings one.
  command -v uv >/dev/null || python3 -m pip install --quiet --user uv
  uv venv --quiet --allow-existing --python=3.12 "$root/venv"
  uv pip install --quiet --python="$root/venv" --reinstall-package=numeracy_jax '.[tpu]'
}

# usage: start LAUNCH_ID COMMAND ...
host_start() {
  local launch=$1 command_line
  shift
  command_line=$(printf '%q ' "$@")
  [[ -d $root/venv ]] || fail "nothing is installed; run setup first."
  if grep -qsxF "$launch" "$job/launch"; then return; fi
  if is_running; then
    [[ $(<"$job/command") == "$command_line" ]] || fail "another job is running: $(<"$job/command")"
    return
  fi
  exec 9>"$job/lock"
  flock --wait 5 9
  rm -f "$job"/{pid,status,stopped,relayed}
  echo "$command_line" >"$job/command"
  echo "$launch" >"$job/launch"
  cd "$root/source"
  # A session of its own, and none of ssh's streams: the job outlives the connection.
  PYTHONUNBUFFERED=1 setsid bash "$HOME/numeracy-host.sh" record "$@" </dev/null >"$job/log" 2>&1 &
  until [[ -s $job/pid ]] || ! kill -0 $! 2>/dev/null; do sleep 0.02; done
}

host_record() {
  local status=0
  "$@" 9>&- &
  echo $! >"$job/pid"
  wait $! || status=$?
  echo "$status" >"$job/status"
}

host_stop() {
  is_running || return 0
  touch "$job/stopped"
  kill -TERM "$(<"$job/pid")" || true
  flock --shared --wait 300 "$job/lock" true && return
  kill -KILL "$(<"$job/pid")" || true
  flock --shared --wait 30 "$job/lock" true
}

job_state() {
  if is_running; then echo running
  elif [[ ! -f $job/launch ]]; then echo none
  elif [[ ! -s $job/status ]]; then echo lost
  elif [[ $(<"$job/status") == 0 ]]; then echo 'done'
  elif [[ -f $job/stopped ]]; then echo stopped
  elif [[ $(<"$job/status") == 143 ]]; then echo interrupted
  else echo "failed with status $(<"$job/status")"
  fi
}

host_keep() { touch "$job/keep"; }

host_state() { echo "$worker job: $(job_state)"; }

# The state, and the output since the last call. All hosts share the launcher's streams, so the
# output goes to the other one, where it can't cut into a state.
host_news() {
  local state relayed=0 size
  state=$(host_state) # Read first, so that an ended job's last words are in the log.
  if [[ -f $job/log ]]; then
    [[ ! -s $job/relayed ]] || relayed=$(<"$job/relayed")
    size=$(wc -c <"$job/log")
    head -c "$size" "$job/log" | tail -c "+$((relayed + 1))" |
      awk -v worker="$worker" '{ gsub(/\r/, ""); print worker " | " $0; fflush() }' >&2
    echo "$size" >"$job/relayed"
  fi
  echo "$state"
}

host_logs() {
  [[ -s $job/pid ]] || fail "no job has been started."
  local follow=()
  if is_running; then follow=(--follow --sleep-interval=0.2 "--pid=$(<"$job/pid")"); fi
  tail --lines=100 "${follow[@]}" "$job/log" | sed --unbuffered "s/^/$worker | /"
}

# One line, so that bash reads no further in a file that setup may have replaced.
"host_$1" "${@:2}"; exit
