"""What the tagger's two stages learn from: token streams with beliefs, varied in each epoch."""

import dataclasses
import re
from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Float

from numeracy_jax.data.labelled_texts import LabelledText
from numeracy_jax.distil.teacher_labels import Belief, Beliefs
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.types import ALL_TYPES
from numeracy_jax.pretrained.tokenizer import Tokenizer
from numeracy_jax.tagger import lexicon as tokens
from numeracy_jax.tagger.cascade import Cascade
from numeracy_jax.tagger.lexicon import END, Lexicon, Stream, Windows
from numeracy_jax.tagger.stages import Logits

_WORDS = "two three four five six seven eight nine ten eleven twelve"
_UNITS = """km cm mm nm kg mg ml ft mph kw mw kv hz khz mhz ghz gb mb kb rpm psi db lb lbs oz tons
    tonnes metres meters miles inches acres hectares litres liters gallons grams kilograms volts
    watts kelvin celsius degrees knots calories pixels bytes"""
_AT_ONCE = 1 << 14  # numerals


@dataclasses.dataclass(frozen=True)
class SoftLabelled:
    stream: Stream
    beliefs: Beliefs  # a row of zeros teaches nothing

    def __add__(self, other: "SoftLabelled") -> "SoftLabelled":
        stream = Stream(*map(np.concatenate, zip(self.stream, other.stream, strict=True)))
        return SoftLabelled(stream, np.concatenate([self.beliefs, other.beliefs]))

    def accuracy(self, stage: Callable[[Windows], Logits]) -> tuple[float, dict[str, float]]:
        """The stage's score on these numerals, as a trainer's validation reports it."""
        guesses = stage(next(self.stream.windows())).argmax(1)
        right = self.beliefs[np.arange(len(guesses)), guesses].sum()
        accuracy = float(100 * right / self.beliefs.sum())
        return accuracy, {"accuracy": accuracy}


def make_vocabulary(
    tokenizer: Tokenizer, table: Float[np.ndarray, "pieces width"]
) -> tuple[list[str], Float[np.ndarray, "tokens width"]]:
    """The lexicon's tokens, and their first vectors from an uncased BERT's word table."""
    pieces = tokenizer.vocabulary()
    kept = [piece for piece in pieces if re.fullmatch(r"(?!\[.+\])[!-\u03ff\u2000-\u22ff]+", piece)]
    index = {piece: at for at, piece in enumerate(pieces)}
    vectors = {p: table[index.get(p, index["[UNK]"])] for p in (*tokens.SPECIALS, *kept)}
    for form, pattern in tokens.FORMS.items():
        for digits in range(1, tokens.MOST_DIGITS + 1):
            typical = [pattern.format(int(str(lead).ljust(digits, "0"))) for lead in range(1, 10)]
            ids = np.concatenate(tokenizer.ids(typical))
            vectors[tokens.form_token(form, digits)] = table[ids].mean(0)
    return list(vectors), np.stack(list(vectors.values()))


def taught(
    lexicon: Lexicon, texts: Sequence[str], labels: Sequence[Sequence[Belief]]
) -> SoftLabelled:
    """Each numeral takes the first belief that it overlaps."""
    numerals = [find_numerals(text) for text in texts]
    rows = []
    for found, beliefs in zip(numerals, labels, strict=True):
        for numeral in found:
            overlapping = (b for b in beliefs if b.start < numeral.end and numeral.start < b.end)
            belief = next(overlapping, None)
            rows.append(belief.probabilities if belief else np.zeros(len(ALL_TYPES)))
    return SoftLabelled(lexicon.read(texts, numerals), np.array(rows, np.float32))


def taught_by_cascade(cascade: Cascade, texts: Sequence[str]) -> SoftLabelled:
    stream = cascade.lexicon.read(texts, [find_numerals(text) for text in texts])
    beliefs = [cascade.probabilities(windows) for windows in stream.windows(_AT_ONCE)]
    return SoftLabelled(stream, np.concatenate(beliefs).astype(np.float32))


def labelled(lexicon: Lexicon, records: Sequence[LabelledText]) -> SoftLabelled:
    certain = dict(zip(ALL_TYPES, np.eye(len(ALL_TYPES)), strict=True))
    labels = [
        [Belief(start, end, certain[kind]) for start, end, kind in record.numerals]
        for record in records
    ]
    return taught(lexicon, [record.text for record in records], labels)


def varied(dataset: SoftLabelled, lexicon: Lexicon, random: np.random.Generator) -> SoftLabelled:
    """Changes what shouldn't decide a type: a number's value, its spacing, its unit."""
    ids, marks = (column.copy() for column in dataset.stream)
    reads = np.flatnonzero(marks)
    flags, beliefs = marks[reads] - 1, dataset.beliefs

    def some(share: float, *kinds: str) -> np.ndarray:
        is_sure = beliefs[:, [ALL_TYPES.index(kind) for kind in kinds]].max(1) > 0.9
        return is_sure & (random.random(len(reads)) < share)

    def known(words: Sequence[object]) -> np.ndarray:
        return np.array([lexicon.index[str(word)] for word in words if str(word) in lexicon.index])

    def redraw(at: np.ndarray, choices: np.ndarray) -> None:
        if len(choices):  # a small vocabulary may have none
            ids[at] = random.choice(choices, len(at))

    has_unit = flags & tokens.HAS_UNIT > 0
    digits, words, units = known(range(2, 13)), known(_WORDS.split()), known(_UNITS.split())
    is_small = np.isin(ids[reads], digits) & (flags & ~tokens.HAS_UNIT == 0)
    redraw(reads[is_small & some(0.1, "COUNT", "AGE", "DURATION", "SIZE", "PERCENTAGE")], words)
    is_measured = has_unit & some(0.06, "MONEY", "SIZE", "DURATION")
    redraw(reads[is_measured | some(0.05, "COUNT")], known(range(1700, 2022)))  # 1850 soldiers
    recent = known(range(2001, 2022))  # the titles stop in 2014
    redraw(reads[some(0.15, "YEAR") & np.isin(ids[reads], recent)], recent)
    redraw(reads[some(0.3, "SIZE") & np.isin(ids[reads + 1], units)] + 1, units)
    respaced = has_unit & some(0.15, "SIZE", "DURATION", "PERCENTAGE", "AGE")
    marks[reads[respaced]] = 1 + (flags[respaced] ^ tokens.JOINS_RIGHT)

    # Some texts run on into the next, as sentences do in a paragraph.
    ends = np.flatnonzero(ids == END)[:-1]
    joined = ends[random.random(len(ends)) < 0.15]
    is_open = ids[joined - 1] != lexicon.index["."]
    ids[joined] = lexicon.index["."]
    dropped = np.concatenate([joined[~is_open], joined + 1])
    return SoftLabelled(Stream(np.delete(ids, dropped), np.delete(marks, dropped)), beliefs)
