"""Tables that are safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from edge.atomic import replacing

_RISKY_STARTS = frozenset("=+-@' ")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a TSV, row by row. Text that a spreadsheet would run gets a `'` before it, which `read_table` removes.

    A tab inside a cell becomes a space.
    """
    # Without the byte order mark, Excel garbles IPA.
    with replacing(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="backslashreplace", newline="")
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerows(
            [
                _guarded(cell)
                if isinstance(cell, str) and (cell[:1] in _RISKY_STARTS or not cell.isprintable())
                else cell
                for cell in row
            ]
            for row in chain([header], rows)
        )
        text.detach()


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run the text, were the `'` before it taken away."""
    return text.lstrip("'").lstrip().startswith(("=", "+", "-", "@"))


def _guarded(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ").replace("\0", "\ufffd")
    return f"'{text}" if is_formula(text) else text
