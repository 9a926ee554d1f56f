"""Tables as people save them."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from edge.annotations.spreadsheet import is_formula
from edge.errors import PhonotomeError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
LARGEST_FILE_BYTES = 200_000_000
MOST_CELLS = 10_000_000
HEADER_WITHIN_ROWS = 50

_Lines = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    line: int
    """As an editor or a spreadsheet counts, from 1."""
    cells: dict[str, str]
    """Every wanted column, stripped; empty where the table lacks an optional one."""


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    aliases: Mapping[str, Sequence[str]] | None = None,
) -> Iterator[Row]:
    """The rows of a TSV, CSV or workbook under the first header that has all the `required` columns.

    Names are given in lower case, and match in any case. `aliases` lists other headings for a column, best first.
    Titles above the header, empty rows and repeats of the header are passed over.
    """
    headings = {name: (name, *(aliases or {}).get(name, ())) for name in (*required, *optional)}
    nearest: list[str] = []
    try:
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise PhonotomeError(f"{path}: a table may have at most {LARGEST_FILE_BYTES // 10**6} MB")
        readings = _sheets(path) if path.suffix.lower() in WORKBOOK_SUFFIXES else _separations(path)
        for lines, ragged in readings:
            for _, cells in islice(lines, HEADER_WITHIN_ROWS):
                header = [_heading(cell) for cell in cells]
                if all(set(headings[name]) & set(header) for name in required):
                    yield from _rows(path, lines, header, headings, ragged=ragged)
                    return
                if len(cells) > len(nearest):
                    nearest = cells
    except OSError as error:
        raise PhonotomeError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise PhonotomeError(f"{path}: the encoding is not UTF-8; save it as “CSV UTF-8” or as xlsx") from error
    found = f"; found {', '.join(nearest)[:200]}" if nearest else "; the file is empty"
    raise PhonotomeError(f"{path}: no header row has the columns {' and '.join(required)}{found}")


def _unguarded(text: str) -> str:
    return text[1:].strip() if text.startswith("'") and is_formula(text) else text


def _heading(cell: str) -> str:
    return "_".join(cell.casefold().strip("\ufeff#: ").split())


def _rows(
    path: Path, lines: _Lines, header: list[str], headings: Mapping[str, Sequence[str]], *, ragged: bool
) -> Iterator[Row]:
    columns = {}
    for name, choices in headings.items():
        if heading := next((choice for choice in choices if choice in header), None):
            if header.count(heading) > 1:
                raise PhonotomeError(f"{path}: two columns are headed “{heading}”; rename one")
            columns[name] = header.index(heading)
    for line, cells in lines:
        if not ragged and any(cell.strip() for cell in cells[len(header) :]):
            raise PhonotomeError(f"{path}, line {line}: more cells than the header; quote text that holds a separator")
        found = {name: _unguarded(cells[index].strip()) for name, index in columns.items() if index < len(cells)}
        if any(found.values()) and not all(_heading(text) == header[columns[name]] for name, text in found.items()):
            yield Row(line, dict.fromkeys(headings, "") | found)


def _separations(path: Path) -> Iterator[tuple[_Lines, bool]]:
    text = path.read_text(encoding="utf-8-sig")
    # A separator that the text lacks is tried last, so that it cannot pass a whole row off as one cell.
    for separator in sorted("\t,;|", key=lambda separator: separator not in text[:10_000]):
        yield _split(path, text, separator), separator == "\t"


def _split(path: Path, text: str, separator: str) -> _Lines:
    # A spreadsheet quotes whole cells. In a TSV from anywhere else, a quotation mark is only text.
    literal = separator == "\t" and '"' in re.sub(r'(?<![^\t\n])"(?:[^"\t]|"")*+"(?![^\t\n])', "", text)
    lines = (match.group() for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(lines, delimiter=separator, quotechar=None if literal else '"', skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any("\n" in cell and separator in cell.rpartition("\n")[2] for cell in cells) or (
                cells and cells[-1].endswith("\n") and separator in cells[-1]
            ):
                raise PhonotomeError(f"{path}, line {line}: a quotation mark opens here and is not closed")
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise PhonotomeError(f"{path}, line {line}: {error}; is a quotation mark left open?") from error


def _sheets(path: Path) -> Iterator[tuple[_Lines, bool]]:
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > 5 * LARGEST_FILE_BYTES:
                    raise PhonotomeError(f"{path}: the workbook unpacks to more than 1 GB")
        with CalamineWorkbook.from_path(path) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if (sheet.total_height + 1) * (sheet.total_width + 1) > MOST_CELLS:
                    raise PhonotomeError(f"{path}: “{name}” spans over {MOST_CELLS:,} cells; is a stray one far off?")
                rows = sheet.to_python(skip_empty_area=False)
                texts = ((line, [_cell_text(cell) for cell in row]) for line, row in enumerate(rows, 1))
                yield ((line, cells) for line, cells in texts if any(cells)), True
    except (CalamineError, zipfile.BadZipFile) as error:
        raise PhonotomeError(f"{path}: not a readable workbook ({error})") from error


def _cell_text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
