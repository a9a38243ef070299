"""Turns tokens with a tag each, as CoNLL and Hugging Face keep them, into labelled numerals."""

import bisect
import collections
import json
import logging
import re
from collections.abc import Iterator, Sequence

from numeracy_jax.data.corpus import checked
from numeracy_jax.data.numeral_tables import is_one_numeral
from numeracy_jax.data.texts import join_tokens, with_text
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.row import Row, list_names
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.types import OTHER

_log = logging.getLogger(__name__)

OUTSIDE = "O"  # the tag of a token that is in no entity

_USUAL_FIELDS = ("ner_tags", "tags")
_PREFIX = re.compile(r"\A[BIESLU]-(?=.)", re.IGNORECASE)  # of IOB, BIOES and BILOU
_UNTAGGED = ("-100", "_", "-")  # transformers' ignored index, and CoNLL's empty cells


def label_of(tag: str) -> str:
    """The class that a tag such as B-MONEY stands for."""
    return OTHER if tag.upper() in (OUTSIDE, "0") else _PREFIX.sub("", tag)


def layouts(label_field: str) -> tuple[tuple[str, ...], ...]:
    return tuple(("tokens", field) for field in _tag_fields(label_field))


def as_records(rows: Iterator[Row], label_field: str, tag_names: Sequence[str]) -> Iterator[Row]:
    """Gives a row of tokens a `text` and `numerals`. Rows of any other layout pass through.

    A numeral takes the tag of the token that it begins in, and other tokens' tags go unused.
    Integer tags are named by a Parquet file itself, or else by `tag_names`.
    """
    everywhere: collections.Counter[str] = collections.Counter()
    on_numerals: set[str] = set()
    declared = None
    for row in rows:
        if "tokens" not in row.fields:
            yield row
            continue
        # What `tag` and `predict` write keeps the tags, but the numerals are what gets corrected.
        if row.fields.get("numerals") is not None or is_one_numeral(row, label_field):
            yield with_text(row)
            continue
        field = _tag_field(row, label_field)
        if declared is None:
            declared = _declared_names(row, field)
        tokens = checked(row, row.fields["tokens"], list[str], "tokens")
        tags = _tags(row, field, declared or tag_names)
        if len(tags) != len(tokens):
            raise row.error(f"it has {len(tokens)} tokens, but {len(tags)} {field}")

        text, starts = join_tokens(tokens)
        numerals = []
        for numeral in find_numerals(text):
            tag = tags[bisect.bisect_right(starts, numeral.start) - 1]
            label = None if tag in _UNTAGGED else label_of(tag)
            numerals.append({"start": numeral.start, "end": numeral.end, label_field: label})
            on_numerals.add(tag)
        everywhere.update(tags)
        yield row._replace(fields={"text": text, "numerals": numerals, "split": row.get("split")})
    if everywhere:
        _check_unnamed_tags(row.source, everywhere)
        _report_unused_labels(row.source, set(everywhere) - set(_UNTAGGED), on_numerals)


def _tag_fields(label_field: str) -> tuple[str, ...]:
    return _USUAL_FIELDS if label_field == "type" else (label_field,)


def _tag_field(row: Row, label_field: str) -> str:
    fields = _tag_fields(label_field)
    for field in fields:
        if row.get(field) is not None:
            return field
    raise row.lacks(fields[0])


def _tags(row: Row, field: str, names: Sequence[str]) -> list[str]:
    tags = [str(tag).strip() for tag in checked(row, row.get(field), list[int | str], field)]
    if not names:
        return tags
    for tag in tags:
        if tag.isdecimal() and int(tag) >= len(names):
            raise row.error(f"the tag {tag} has no name: the names are {list_names(names)}")
    return [names[int(tag)] if tag.isdecimal() else tag for tag in tags]


def _declared_names(row: Row, field: str) -> list[str]:
    """Hugging Face's `datasets` keeps the names of a ClassLabel in a Parquet file's metadata."""
    try:
        feature = json.loads(row.schema.metadata[b"huggingface"])["info"]["features"][field]
        return (feature[0] if isinstance(feature, list) else feature["feature"])["names"]
    except (AttributeError, LookupError, TypeError, ValueError):
        return []


def _check_unnamed_tags(source: str, counts: collections.Counter[str]) -> None:
    """Bare integers serve as labels, so long as 0 is plainly the outside one."""
    numbered = {tag: count for tag, count in counts.items() if tag.isdecimal()}
    if not numbered.keys() - {"0"}:
        return
    advice = "name them in order, as in --config.model.tag_names=O,B-MONEY,I-MONEY"
    if numbered.get("0") != max(numbered.values()):
        raise NumeracyError(
            f"{source}: the tags are bare integers, and 0 doesn't look like O: {advice}"
        )
    _log.warning("%s: each integer tag is a label, and 0 is O. To change that, %s.", source, advice)


def _report_unused_labels(source: str, everywhere: set[str], on_numerals: set[str]) -> None:
    unused = set(map(label_of, everywhere)) - set(map(label_of, on_numerals)) - {OTHER}
    if unused:
        message = "%s: only numerals are labelled, and none has the label %s."
        _log.warning(message, source, list_names(sorted(unused)))
