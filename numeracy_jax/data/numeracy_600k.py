"""Numeracy-600K keeps its text under `title`. Whatever reads texts takes that layout too."""

from numeracy_jax.formats.row import Row

LAYOUT = ("title", "offset", "length")


def with_title_as_text(row: Row) -> Row:
    if "text" in row.fields or not all(name in row.fields for name in LAYOUT):
        return row
    return row._replace(fields=row.fields | {"text": row.fields["title"]})
