"""Lists the files that a saved model or a tagger is read from, without loading it."""

from numeracy_jax.formats.places import find_place

_FOLDERS = ("", "tagger/", "model/", "model/tagger/")  # in an export, and in a workdir
_NAMES = (
    *("*.safetensors", "config.json", "tokenizer*.json", "numeracy.json", "tagger.json"),
    *("run.json", "results.json", "vocab.*", "merges.txt"),
)


def model_files(path: str | None) -> list[str]:
    if not path:
        return []
    place = find_place(path)
    patterns = [folder + name for folder in _FOLDERS for name in _NAMES]
    return sorted(str(file) for pattern in patterns for file in place.glob(pattern))
