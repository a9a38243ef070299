"""Times our trainer and predictor beside Hugging Face on PyTorch, on a CPU or a GPU.

    python -m benchmarks.speed [--workloads fitb,tagging,qa] [--peer_python PYTHON]

Each measurement is a process of its own, and is printed as a JSON line.
"""

import argparse
import json
import pathlib
import shutil
import sys
import tempfile

from benchmarks.processes import measure

WORKLOADS = {  # config, encoder, examples a step, and the flag that names its real data
    "fitb": ("fitb.py", "distilbert/distilbert-base-uncased", 64, "titles"),
    "tagging": ("nuer.py", "google-bert/bert-base-uncased", 32, "squad"),
    "qa": ("jem.py", "google-bert/bert-base-uncased", 32, "squad"),
}
# Our commands set this allocator policy for themselves, so the peer gets it too.
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**40)}


def compare(name: str, flags: argparse.Namespace, scratch: str):
    config, model, batch_size, data = WORKLOADS[name]
    model = flags.encoder or model
    encoder = f"{scratch}/encoder" if flags.random_weights else model
    overrides = {"encoder": encoder, "train.batch_size": batch_size, "train.epochs": 1}
    overrides |= {"data.path": getattr(flags, data), "train.checkpoint_every": 10**9}
    overrides |= {"precision": flags.precision}
    overrides |= {"fitb": {"model.mode": "baseline"}, "qa": {"model.entities": False}}.get(name, {})
    job = {"config": config, "overrides": overrides, "encoder": encoder, "batch_size": batch_size}
    job |= {"name": model, "tokenizer": flags.random_weights, "steps": flags.steps}
    job |= {"records": f"{scratch}/records.json", "examples": f"{scratch}/examples.json"}
    caches = {
        "JAX_COMPILATION_CACHE_DIR": f"{scratch}/xla",
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0.05",
        "TORCHINDUCTOR_CACHE_DIR": f"{scratch}/pt",
    }

    def timed(way: str, work: str) -> dict:
        is_ours = way in ("cold", "ours", "numeral_sentences")
        python, side = (sys.executable, "ours") if is_ours else (flags.peer_python, "peer")
        command = [
            python,
            "-m",
            f"benchmarks.speed_{side}",
            json.dumps(job | {"way": way, "work": work}),
        ]
        finished = measure(command, **caches, **(KEEP_MEMORY if way != "stock" else {}))
        reported = json.loads(finished.output)
        seconds = finished.seconds - reported.pop("extra_seconds", 0)
        return {"megabytes": finished.megabytes, "job_seconds": seconds, **reported}

    machine = timed("ours", "prepare")
    shutil.rmtree(caches["JAX_COMPILATION_CACHE_DIR"], ignore_errors=True)
    weights = json.loads(pathlib.Path(job["examples"]).read_text())["layer_weights"]
    # Both sides are credited with the whole model's work, though ours skips some of it.
    for work in flags.works.split(","):
        operations = {"train": 6, "infer": 2}[work] * weights
        ways = ["ours", *filter(None, flags.ways.split(","))]
        ways += ["numeral_sentences"] if (name, work) == ("qa", "infer") else []
        for way in ways:
            result = {}
            if (way, work) == ("ours", "train"):
                result["cold_job_seconds"] = timed("cold", work)["job_seconds"]
            result |= timed(way, work)
            share = result["tokens_per_second"] * operations / machine["matrix_rate"]
            named = {"workload": name, "encoder": model, "steps": flags.steps, "work": work}
            named |= {"random_weights": bool(flags.random_weights)}
            named |= {key: machine[key] for key in ("hardware", "matrix_rate")}
            yield named | {"way": way, "matrix_share": share, **result}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", default=",".join(WORKLOADS))
    parser.add_argument(
        "--ways", default="stock,eager,grouped,compiled", help="of running the peer"
    )
    parser.add_argument("--works", default="train,infer")
    parser.add_argument("--steps", type=int, default=20)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--encoder", help="in place of each workload's own")
    parser.add_argument("--precision", default="auto", choices=["auto", "bfloat16", "float32"])
    source.add_argument(
        "--random_weights", metavar="FOLDER", help="download nothing; FOLDER has BERT's tokenizer"
    )
    parser.add_argument("--squad", default="", help="by default, the bundled sample")
    parser.add_argument("--titles", default="", help="by default, the bundled sample")
    parser.add_argument("--peer_python", default=sys.executable, help="one that has PyTorch")
    flags = parser.parse_args()
    for name in flags.workloads.split(","):
        with tempfile.TemporaryDirectory() as scratch:
            for result in compare(name, flags, scratch):
                print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
