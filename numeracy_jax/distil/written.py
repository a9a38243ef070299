"""Scientific, financial and chat sentences, drawn from the patterns that ship with the package."""

import random
import re
from collections.abc import Iterator

from numeracy_jax.data.corpus import BUNDLED, Entry
from numeracy_jax.data.labelled_texts import Label, LabelledText

_TYPES = {
    "Y": "YEAR", "D": "DATE", "C": "COUNT", "S": "SIZE", "A": "AGE", "P": "PERCENTAGE",
    "M": "MONEY", "U": "DURATION", "T": "TIME", "E": "ERA", "O": "ORDINAL", "N": "NAME",
    "X": "OTHER",
}  # fmt: skip
_CHOICE = re.compile(r"\{([^{}]*)\}")
_NUMERAL = re.compile(r"\[([A-Z]):([^\]]+)\]")
_DRAWS = 24  # of each pattern


def written_sentences() -> Iterator[Entry[LabelledText]]:
    """All of a pattern's sentences are in one split, so a test is of wording never trained on."""
    lines = (BUNDLED / "written_sentences.txt").read_text(encoding="utf-8").splitlines()
    for pattern in lines:
        if not pattern or pattern.startswith("#"):
            continue
        draw = random.Random(pattern)
        [split] = draw.choices(["train", "validation", "test"], [17, 1, 2])
        for sentence in dict.fromkeys(_draw_sentence(pattern, draw) for _ in range(_DRAWS)):
            yield Entry(sentence, pattern, split)


def _draw_sentence(pattern: str, draw: random.Random) -> LabelledText:
    chosen = _CHOICE.sub(lambda choice: draw.choice(choice[1].split("|")), pattern)
    text, *rest = _NUMERAL.split(" ".join(chosen.split()))
    labels = []
    for letter, allowed, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        numeral = _draw_numeral(allowed, draw)
        labels.append(Label(len(text), len(text) + len(numeral), _TYPES[letter]))
        text += numeral + after
    return LabelledText(text, tuple(labels))


def _draw_numeral(allowed: str, draw: random.Random) -> str:
    """As in real text, small values are the likelier."""
    low, _, high = allowed.partition("..")
    if not high:
        return low
    value = float(low) + (float(high) - float(low)) * draw.random() ** 2
    decimals = len(low.partition(".")[2])
    return f"{value:.{decimals}f}"
