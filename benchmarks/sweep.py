"""Times two seeds side by side against one after the other, and checks that they end alike.

    python -m benchmarks.sweep --config=configs/nuer.py [--config.key=value ...]

Run it twice, and take the second: the first fills the caches of data and compiled programs.
"""

import json
import pathlib
import subprocess
import sys
import tempfile
import time

SEEDS = (0, 1)


def seconds(*arguments: str) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "numeracy_jax.main", *arguments]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def main(settings: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        alone, swept = pathlib.Path(scratch, "alone"), pathlib.Path(scratch, "swept")
        in_turn = sum(
            seconds("train", *settings, f"--config.seed={seed}", f"--workdir={alone}/seed={seed}")
            for seed in SEEDS
        )
        vary = f"--vary=seed={','.join(map(str, SEEDS))}"
        side_by_side = seconds("sweep", *settings, vary, f"--workdir={swept}")
        weights = [f"seed={seed}/model/model.safetensors" for seed in SEEDS]
        is_same = all(
            (alone / file).read_bytes() == (swept / file).read_bytes() for file in weights
        )
    figures = {"one_after_the_other": in_turn, "side_by_side": side_by_side}
    print(
        json.dumps({name: round(x, 1) for name, x in figures.items()} | {"same_weights": is_same})
    )


if __name__ == "__main__":
    main(sys.argv[1:])
