#!/usr/bin/env bash
# Installs the package outside the checkout, as a user would, and runs it there.
#
#   [PYTHON=python3.12] check_wheel.sh [git+file:///a/clone]
#
# Without an argument it builds a wheel from the working tree.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
uv=$root/.venv/bin/uv
python=${PYTHON:-$root/.venv/bin/python}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for platform in macos windows; do
  "$uv" pip compile --quiet --python="$python" --python-platform="$platform" "$root/requirements.txt" >/dev/null
done

if [[ $# -eq 0 ]]; then
  # From a copy, since an old build/ or egg-info would supply files that pyproject.toml forgets.
  mkdir source
  (cd "$root" && cp -R numeracy_jax configs LICENSE README.md pyproject.toml requirements.txt "$scratch/source")
  "$uv" build --quiet --python="$python" --out-dir=dist source
  set -- dist/*.whl
fi
"$uv" venv --quiet --python="$python" env
"$uv" pip install --quiet --python=env/bin/python "$1"

if [[ -d source ]]; then
  diff -r --brief --exclude=__pycache__ --exclude=configs source/numeracy_jax env/lib/*/site-packages/numeracy_jax
  rm -r source
fi

unset PYTHONPATH
export HF_HUB_OFFLINE=1 JAX_PLATFORMS=cpu NO_GCE_CHECK=true TPU_SKIP_MDS_QUERY=1
export XDG_CACHE_HOME=$scratch/cache

echo "In 2012 the league sold 70,000 seats." | env/bin/numeracy tag >tagged.json
env/bin/python -m numeracy_jax.main --config=configs/jem.py --workdir=run \
  --config.encoder="$root/tests/fixtures/format_1/encoder" --config.train.max_steps=2 >/dev/null

env/bin/python - <<'PYTHON'
import importlib.metadata, json

numerals = json.load(open("tagged.json"))["numerals"]
assert [numeral["value"] for numeral in numerals] == [2012, 70000], numerals
assert all(numeral["type"] for numeral in numerals), numerals
results = json.load(open("run/results.json"))
assert results["train"]["steps"] == 2 and results["test"]["examples"] > 0, results
extras = importlib.metadata.metadata("numeracy_jax").get_all("Provides-Extra")
assert {"cuda", "tpu"} <= set(extras), extras
versions, precision = results["versions"], results["hardware"]["precision"]
print(f"It tags and trains on Python {versions['python']}, jax {versions['jax']}, in {precision}.")
PYTHON
