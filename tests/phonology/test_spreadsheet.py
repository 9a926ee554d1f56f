import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.annotations.spreadsheet import write_table
from edge.annotations.spreadsheet_reading import read_table
from edge.errors import PhonotomeError

CLEAN = [{"gloss": "dog, wild", "form": "ʔu"}, {"gloss": "7", "form": "sɿ"}]


def cells(path):
    return [row.cells for row in read_table(path, ["gloss", "form"])]


@pytest.mark.parametrize(
    "text",
    [
        "gloss\tform\ndog, wild\tʔu\n7\tsɿ",
        '\ufeffGloss,FORM\r\n"dog, wild",ʔu\r\n7,sɿ\r\n',
        "Field list, 2024;;\n\n;Form ; Gloss\n;;\n;ʔu;dog, wild\n\n; sɿ ;7\n",
        "sep=;\rgloss;form\rdog, wild;ʔu\rgloss;form\r7;sɿ\r",
        '"gloss"\t"form"\n"dog, wild"\t"ʔu"\ta note\n7\tsɿ\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "list.csv").write_bytes(text.encode())
    assert cells(tmp_path / "list.csv") == CLEAN


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [[], ["My list"], [None, "Gloss", "Form"], [None, "dog, wild", "ʔu"], [], [None, 7, "sɿ"]]:
        sheet.append(row)
    book.save(tmp_path / "list.XLSX")
    assert list(read_table(tmp_path / "list.XLSX", ["gloss", "form"])) == [(4, CLEAN[0]), (6, CLEAN[1])]


def test_a_stray_quotation_mark_in_a_tsv_swallows_no_rows(tmp_path):
    (tmp_path / "list.tsv").write_text('gloss\tform\n"big\tka\nsmall"\tki\n', encoding="utf-8")
    assert [row["gloss"] for row in cells(tmp_path / "list.tsv")] == ['"big', 'small"']


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"word,sound\nx,y\n", "gloss and form; found word, sound"),
        ("a.csv", b"", "empty"),
        ("a.csv", b"gloss,form\ndog, wild,ka\n", "line 2: more cells"),
        ("a.csv", b'gloss,form\n"dog,ka\ncat,ki\n', "line 2: a quotation mark"),
        ("a.csv", b"gloss,form,Form\na,b,c\n", "two columns"),
        ("a.csv", "gloss,form\né,a\n".encode("cp1252"), "not UTF-8"),
        ("a.xlsx", b"PK\3\4", "not a readable workbook"),
    ],
)
def test_an_unreadable_table_says_why(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PhonotomeError, match=cause):
        cells(tmp_path / name)


def test_a_formula_is_written_as_text(tmp_path):
    write_table(tmp_path / "out.tsv", ["gloss", "number"], [["=1+1", -1], ["@x", 2]])
    assert (tmp_path / "out.tsv").read_text(encoding="utf-8-sig") == "gloss\tnumber\n'=1+1\t-1\n'@x\t2\n"


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.text("a=-'\",; \t\nʔ", max_size=6).map(str.strip), max_size=4))
def test_what_is_written_is_read_back(tmp_path_factory, glosses):
    path = tmp_path_factory.getbasetemp() / "round-trip.tsv"
    write_table(path, ["gloss", "form"], [[gloss, "ka"] for gloss in glosses])
    assert [row["gloss"] for row in cells(path)] == [gloss.replace("\t", " ") for gloss in glosses]
