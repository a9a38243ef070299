"""Reads back the table that `numeracy tag` writes, a row for each numeral, once corrected.

People sort such a table, delete rows and add them, and a spreadsheet rewrites 1,200 as 1200.
"""

import itertools
from collections.abc import Iterator
from typing import Any

from numeracy_jax.data.corpus import checked
from numeracy_jax.data.spans import locate
from numeracy_jax.formats.row import Row
from numeracy_jax.formats.writers.delimited import OTHER_FIELDS, unguarded
from numeracy_jax.numerals.scanner import find_numerals


def layout(label_field: str = "type") -> tuple[str, ...]:
    return ("text", "start", "end", label_field)


def as_records(rows: Iterator[Row], label_field: str) -> Iterator[Row]:
    """A row for each text, with its `numerals`. Rows of any other layout pass through."""
    first = next(rows, None)
    if first is None:
        return
    rows = itertools.chain([first], rows)
    if not is_one_numeral(first, label_field):
        yield from rows
        return
    records: dict[str, list[Row]] = {}
    for row in rows:
        key = _cell(row, "record") or tagged_text(row)
        records.setdefault(key, []).append(row)
    for record in _with_added_rows(records):
        yield _joined(record, label_field)


def once_each(rows: Iterator[Row]) -> Iterator[Row]:
    """For a reader of texts alone: the table that `tag` writes repeats each for its numerals."""
    seen = set()
    for row in rows:
        if "record" not in row.fields or not is_one_numeral(row):
            yield row
        elif row.fields["record"] not in seen and tagged_text(row):
            seen.add(row.fields["record"])
            yield row._replace(
                fields={"text": unguarded(tagged_text(row)), "split": row.get("split")}
            )


def tagged_text(row: Row) -> str:
    """The text that a record's numerals index into."""
    field = row.fields.get("text_field") or "text"
    return row.text_or_empty(str(field))


def is_one_numeral(row: Row, label_field: str = "type") -> bool:
    numerals = row.fields.get("numerals")
    # A table's `numerals` column is the user's own if there is a `numeral` one too.
    lacks_list = numerals is None or (isinstance(numerals, str) and "numeral" in row.fields)
    return lacks_list and all(name in row.fields for name in layout(label_field))


def _with_added_rows(records: dict[str, list[Row]]) -> list[list[Row]]:
    """A row that was added without a record's number joins the record that has its text."""
    numbered = [rows for rows in records.values() if _cell(rows[0], "record")]
    by_text = {tagged_text(row): rows for rows in numbered for row in rows}
    for text, rows in records.items():
        if _cell(rows[0], "record"):
            continue
        if text in by_text:
            by_text[text] += rows
        else:
            numbered.append(rows)
    return numbered


def _joined(rows: list[Row], label_field: str) -> Row:
    names = layout(label_field)[1:]
    rows = [_with_other_fields(row) for row in rows]
    holders = [row for row in rows if tagged_text(row)] or rows  # a long text is written once
    written = tagged_text(holders[0])
    for row in holders:
        if tagged_text(row) != written:
            raise row.error(f"its text isn't that of {holders[0].where}, in the same record")
    filled = [row for row in rows if any(_cell(row, name) for name in ("numeral", *names))]
    if filled and not written:
        raise filled[0].error("no row of this record has its text")
    text = unguarded(written)
    if text != written and filled and all(_is_at_its_offsets(row, written) for row in filled):
        text = written  # the apostrophe was the text's own
    spans = {(numeral.start, numeral.end) for numeral in find_numerals(text)}
    numerals = dict.fromkeys(_label(row, text, spans, label_field) for row in filled)
    fields = {
        "text": text,
        "numerals": [dict(zip(names, label, strict=True)) for label in numerals],
        "split": holders[0].get("split"),
    }
    return holders[0]._replace(fields=fields)


def _label(
    row: Row, text: str, spans: set[tuple[int, int]], label_field: str
) -> tuple[int, int, str | None]:
    numeral, kind = unguarded(_cell(row, "numeral")), unguarded(_cell(row, label_field)) or None
    if numeral and not (_cell(row, "start") or _cell(row, "end")):
        start = locate(row, numeral, text, "the numeral", "the text", "start and end")
        return start, start + len(numeral), kind
    start, end = (checked(row, _cell(row, name), int, name) for name in ("start", "end"))
    if numeral and text[start:end] != numeral and (start, end) not in spans:
        raise row.error(f"the numeral {numeral!r} isn't at {start}:{end}")
    return start, end, kind


def _is_at_its_offsets(row: Row, text: str) -> bool:
    start, end = _cell(row, "start"), _cell(row, "end")
    if not (start.isdecimal() and end.isdecimal()):
        return False
    return text[int(start) : int(end)] == unguarded(_cell(row, "numeral"))


def _with_other_fields(row: Row) -> Row:
    if not row.fields.get(OTHER_FIELDS):
        return row
    others = checked(row, row.fields[OTHER_FIELDS], dict[str, Any], OTHER_FIELDS)
    return row._replace(fields=others | row.fields)


def _cell(row: Row, name: str) -> str:
    return row._replace(fields={name: row.get(name)}).text_or_empty(name).strip()
