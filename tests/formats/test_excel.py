import datetime

import openpyxl
import pytest

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.rows import read_rows

DAY = datetime.datetime(2024, 3, 4)


@pytest.fixture
def read(tmp_path):
    def write_and_read(**sheets):
        book = openpyxl.Workbook(write_only=True)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "a.xlsx")
        return list(read_rows(tmp_path / "a.xlsx"))

    return write_and_read


def test_cells_keep_their_types_under_a_title(read):
    header = [None, "id", "Text ", "price", "day"]
    rows = read(a=[["Sales"], [], header, [None, 1, "a_x000D_b", 3.5, DAY], [], [None, 2, 1999]])
    assert [row.fields for row in rows] == [
        {"id": 1, "text": "a\rb", "price": 3.5, "day": DAY},
        {"id": 2, "text": 1999, "price": None, "day": None},
    ]
    assert rows[1].where.endswith("a.xlsx, row 6")


def test_a_gap_in_the_only_column_keeps_its_place(read):
    rows = read(a=[["text"], ["a"], [], ["b"], []])
    assert [row.fields["text"] for row in rows] == ["a", None, "b"]


def test_every_sheet_is_read_or_named(read, caplog):
    rows = read(
        notes=[["About"]], a=[["text"], ["a"]], hidden=[["text"], ["x"]], b=[["text"], ["b"]]
    )
    assert [row.fields["text"] for row in rows] == ["a", "b"]
    assert "sheet 'notes': no header row has 'text'" in caplog.text
    assert "sheet 'hidden': skipped" in caplog.text


def test_a_workbook_without_the_column_is_refused(read):
    with pytest.raises(NumeracyError, match="no header row has 'text'; the columns are 'id', 'x'"):
        read(a=[["id", "x"], [1, 2]], empty=[])
