# shellcheck shell=bash disable=SC2154  # tpu.sh shares its options with these files
# Installing, starting and looking at the job on every host, through host.sh.

readonly SSH_CHATTER='SSH: Attempting|SSH key found|Using ssh batch size|Warning: Permanently added'
readonly POD_COMMANDS='train sweep reproduce evaluate tag extract' # those that take --distributed

# gcloud takes any host's key at first sight. It refuses a later one under the same name, which
# is what a replaced or repaired host has if the project hides guest attributes.
expect_new_host_keys() { host_key_flags=(--strict-host-key-checking=no); }

# Without keep-alives, ssh can wait for hours on a host that was preempted.
ssh_to_hosts() {
  tpus tpu-vm ssh "$name" --worker=all "${host_key_flags[@]}" \
    --ssh-flag=-oConnectTimeout=30 --ssh-flag=-oServerAliveInterval=30 "$@"
}

on_hosts() { ssh_to_hosts --command="$(quote bash numeracy-host.sh "$@")"; }

# Prints the hosts' answers, each a line such as "worker 0 job: running", and relays their output.
# gcloud's --output-directory would keep the hosts apart, but writes to a folder named None.
ask_hosts() {
  local status=0 answers
  local question="if [ -f numeracy-host.sh ]; then bash numeracy-host.sh $1;"
  question+=" else echo \"worker \${HOSTNAME##*-w-} job: none\"; fi"
  answers=$(ssh_to_hosts --command="$(quote bash -c "$question")" 2>"$scratch/errors") || status=$?
  LC_ALL=C sed -E "/^($SSH_CHATTER)/d" "$scratch/errors" >&2
  if $dry_run; then echo 'worker 0 job: done' && return; fi
  ((status == 0)) && LC_ALL=C grep -E '^worker [^ ]+ job: ' <<<"$answers"
}

pack_checkout() {
  cp "$here/host.sh" "$scratch/numeracy-host.sh"
  COPYFILE_DISABLE=1 tar -czf "$scratch/numeracy.tgz" -C "$here/.." --exclude=__pycache__ \
    pyproject.toml requirements.txt README.md LICENSE configs numeracy_jax
}

install_checkout() {
  tpus tpu-vm scp "$scratch/numeracy.tgz" "$scratch/numeracy-host.sh" "$name:" --worker=all \
    "${host_key_flags[@]}" && on_hosts install
}

require_bucket() {
  [[ ${job[0]} != export || ${job[*]: -1} != gs://?* ]] || return 0
  [[ " ${job[*]}" =~ \ --(workdir|output)[=\ ]gs://. ]] ||
    refuse "Give the job --workdir=gs://... or --output=gs://...: $1."
}

require_job_for_pod() {
  [[ " $POD_COMMANDS " == *" ${job[0]} "* ]] ||
    refuse "${job[0]} runs on one host, and $type is a pod. Pods take: $POD_COMMANDS."
  require_bucket "a pod's hosts share no disk"
}

start_job() {
  local words=(env "${job_env[@]}" numeracy "${job[@]}")
  if is_pod; then
    require_job_for_pod
    words+=(--distributed)
  fi
  on_hosts start "$(date +%s)-$$-$RANDOM" "${words[@]}"
}
