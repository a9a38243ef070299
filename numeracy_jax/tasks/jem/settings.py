"""The `model` section of JEM's config."""

import dataclasses
from typing import Annotated, Literal

import msgspec

_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


@dataclasses.dataclass(frozen=True)
class JemSettings:
    entities: bool = True  # False is the paper's baseline
    scheme: Literal["paper", "full"] = "paper"  # unless the tagger has labels of its own
    context: Literal["paragraph", "sentence"] = "paragraph"
    answers: Literal["auto", "numeral", "span"] = "auto"  # training settles "auto"
    read: Literal["all", "numeral_sentences"] = "all"  # of the context
    word_numerals: bool = True  # "twelve" too makes a sentence worth reading; training settles it
    word_clues: bool = False  # mark where the context has the question's words
    value_clues: bool = False  # mark each numeral's magnitude and rank
    answer_type: bool = False  # predict the answer's type, and favour numerals of it
    expected_type: bool = False  # favour the types that the question's wording asks for
    entity_start: Literal["random", "words"] = "random"  # of the types' embeddings
    mismatched: _Share = 0.0  # of the training questions, also asked of another paragraph
    mismatched_nearby: _Share = 0.5  # of those, asked of a neighbouring one
    no_answer: bool = False  # whether it may abstain; training settles it
    no_answer_threshold: _Share = 0.5  # it abstains above this probability
    pretrain_context: Literal["same", "excerpt"] = "same"  # two sentences cost half a paragraph
    max_length: int = 320  # tokens in a window
    overlap: Annotated[int, msgspec.Meta(ge=0)] = 96  # tokens that neighbouring windows share
