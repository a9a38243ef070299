"""Runs numeracy commands in a real process, which signals itself at a chosen step.

Its argument is JSON: the commands, and the step and signal, if any. Several commands share the
process because starting one is most of a test's cost. Each command's outcome is a line of output.
"""

import contextlib
import io
import json
import os
import subprocess
import sys


def start(commands, devices=1, step=None, signal=None, **environment):
    orders = json.dumps([commands, step, signal], default=str)
    environment["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={devices}"
    return subprocess.Popen(
        [sys.executable, __file__, orders], env=os.environ | environment, stdout=subprocess.PIPE
    )


def finish(*processes):
    """For each process, the outcome of each of its commands."""
    try:
        outputs = [process.communicate(timeout=400)[0] for process in processes]
    finally:
        for process in processes:
            process.kill()
    # With several devices in a process, Gloo reports more connections on standard output.
    return [[json.loads(x) for x in out.splitlines() if x.startswith(b"{")] for out in outputs]


def _obey(commands, fatal_step, signal):
    import jax

    from numeracy_jax.batching.feed import Feed
    from numeracy_jax.main import main

    batches = Feed.batches

    def signalling_batches(feed, steps):
        for step, batch in zip(steps, batches(feed, steps), strict=True):
            if step == fatal_step:
                os.kill(os.getpid(), signal)
            events.append(f"step {step + 1}")
            yield batch

    def note_compilation(event, seconds, **_):
        if event.endswith("backend_compile_duration"):
            events.append("compile")

    Feed.batches = signalling_batches
    jax.monitoring.register_event_duration_secs_listener(note_compilation)
    for command in commands:
        events = []
        output, errors = io.TextIOWrapper(io.BytesIO()), io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
            status = main(["numeracy", *command])
        output.seek(0)
        outcome = {"status": status, "output": output.read(), "errors": errors.getvalue()}
        print(json.dumps(outcome | {"events": events}), flush=True)


if __name__ == "__main__":
    _obey(*json.loads(sys.argv[1]))
