"""A token classifier from Hugging Face, which labels words as well as numerals."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from numeracy_jax.batching.examples import Example
from numeracy_jax.batching.windows import windows
from numeracy_jax.data.labelled_texts import LabelledText
from numeracy_jax.data.tagged_tokens import label_of
from numeracy_jax.models.probabilities import softmax
from numeracy_jax.numerals.numeral import Tagger
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.types import OTHER
from numeracy_jax.pretrained.backbone import Backbone
from numeracy_jax.pretrained.tokenizer import Pieces
from numeracy_jax.tasks.nuer.task import Nuer, NuerSettings
from numeracy_jax.tasks.task import ExampleOutputs, Prediction

HEAD = "ForTokenClassification"

_WINDOW = 512  # tokens
_INSIDE_WORD = re.compile(r"[^\W_\u2e80-\u9fff]{2}")  # each Chinese character is a word
_OPENING, _CLOSING = ("B-", "S-", "U-"), ("E-", "L-", "S-", "U-")


class _Word(NamedTuple):
    first_token: int
    start: int
    end: int


def build(backbone: Backbone, tagger: Tagger) -> Nuer:
    named = backbone.described.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}  # its default
    settings = stock_settings([named[str(row)] for row in range(len(named))])
    return StockTagger(dataclasses.replace(settings, max_length=_WINDOW), backbone, tagger)


def stock_settings(tags: Sequence[str]) -> NuerSettings:
    """For a token classifier from elsewhere, whose `id2label` has these tags, in this order."""
    labels = tuple(dict.fromkeys(map(label_of, tags)))
    return NuerSettings("own", tag_names=",".join(tags), labels=labels, head_tags=tuple(tags))


class StockTagger(Nuer):
    """Reads every token, and gives `entities` beside `numerals`."""

    def encode(self, records: Sequence[LabelledText], training: bool) -> Iterator[list[Example]]:
        size = min(self.settings.max_length, self.backbone.config.max_length) - 2
        for pieces in self.tokenizer.split([record.text for record in records]):
            examples = []
            for seen, owned in windows(len(pieces.ids), size, size // 4) if pieces.ids else []:
                ids = self.tokenizer.single(pieces.ids[seen.start : seen.stop])
                examples.append(Example(ids, np.array(owned) - seen.start + 1, {}, note=pieces))
            yield examples

    def decode(
        self,
        record: LabelledText,
        examples: list[Example],
        outputs: list[ExampleOutputs],
        top_k: int | None,
    ) -> Prediction:
        if not examples:
            return {"numerals": [], "entities": []}
        pieces, numerals = examples[0].note, find_numerals(record.text)
        logits = np.concatenate([output["logits"] for output in outputs])
        firsts = pieces.ends.searchsorted([numeral.start for numeral in numerals], "right")
        at_numerals = {"logits": logits[np.minimum(firsts, len(logits) - 1)]}
        typed = super().decode(record, [examples[0]._replace(note=numerals)], [at_numerals], top_k)
        return typed | {"entities": self._entities(record.text, pieces, softmax(logits))}

    def _entities(
        self, text: str, pieces: Pieces, probabilities: Float[np.ndarray, "tokens tags"]
    ) -> list[dict[str, Any]]:
        """A word takes its first token's tag, as with transformers' "first" strategy."""
        rows, scores = probabilities.argmax(1).tolist(), probabilities.max(1).tolist()
        groups: list[list[_Word]] = []
        open_class = OTHER
        for word in _words(text, pieces):
            row = rows[word.first_token]
            tag, kind = self.settings.head_tags[row], self.head_classes[row]
            if kind != OTHER:
                if kind != open_class or tag.startswith(_OPENING):
                    groups.append([])
                groups[-1].append(word)
            open_class = OTHER if tag.startswith(_CLOSING) else kind
        return [
            {
                "text": text[words[0].start : words[-1].end],
                "start": words[0].start,
                "end": words[-1].end,
                "type": self.head_classes[rows[words[0].first_token]],
                "score": round(fmean(scores[word.first_token] for word in words), 4),
            }
            for words in groups
        ]


def _words(text: str, pieces: Pieces) -> list[_Word]:
    words: list[_Word] = []
    offsets = zip(pieces.starts.tolist(), pieces.ends.tolist(), strict=True)
    for token, (start, end) in enumerate(offsets):
        start = end - len(text[start:end].lstrip())  # SentencePiece counts the space before a word
        if words and (start < words[-1].end or _INSIDE_WORD.match(text, start - 1)):
            words[-1] = words[-1]._replace(end=end)
        elif start < end:
            words.append(_Word(token, start, end))
    return words
