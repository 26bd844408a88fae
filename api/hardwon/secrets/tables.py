"""Secrets in tables: the cell beside a secret's name, and the column under it."""

import re
from collections.abc import Iterator

from hardwon.secrets import values, words
from hardwon.secrets.assignments import is_key
from hardwon.secrets.finding import Finding
from hardwon.secrets.names import Holds

_WIDEST = 600
_CELL_END = re.compile(r"[`*\"]{0,2}(?: ([^\W\d]{1,12}))? {0,40}(?:([|,;\t])|\r?\n)")
_RULER = re.compile(r"[ |:+-]*--[ |:+-]*\r?\n")
_CSV_HEADER = re.compile(r"(?:\"?\w[\w ]*+\"?[,;\t])+\"?\w[\w ]*+\"?\r?")
_ROW = re.compile(rf"[^\n]{{1,{_WIDEST}}}+(?:\n|\Z)")


def tabled(text: str, start: int, end: int, holds: Holds) -> Iterator[Finding]:
    """The secrets for which the name at this span is a row's or a column's heading."""
    cell = _CELL_END.match(text, end)
    if not cell or (cell[1] or "").lower() in words.ATTRIBUTES:
        return
    line = text.rfind("\n", max(0, start - _WIDEST), start) + 1
    header = _ROW.match(text, line) if start - line < _WIDEST else None
    if not header:
        return
    if "|" not in header[0]:
        if holds is not Holds.KEY and _CSV_HEADER.fullmatch(header[0].removesuffix("\n")):
            delimiter = max(",;\t", key=header[0].count)
            yield from _column(text, header, header.end(), delimiter, text.count(delimiter, line, start), holds)
    elif ruler := _RULER.match(text, header.end(), header.end() + _WIDEST):
        yield from _column(text, header, ruler.end(), "|", text.count("|", line, start), holds)
    elif cell[2] == "|":
        yield from _cell(cell.end(), text[cell.end() : header.end()].partition("|")[0], holds)


def _column(text: str, header: re.Match[str], at: int, delimiter: str, index: int, holds: Holds) -> Iterator[Finding]:
    width = header[0].count(delimiter) + 1
    while (row := _ROW.match(text, at)) and not _RULER.match(row[0]):
        cells = row[0].split(delimiter)
        if len(cells) != width:
            return
        found = list(_cell(at + sum(len(cell) + 1 for cell in cells[:index]), cells[index], holds))
        # Without a ruler any line could be a heading, and reading on from each would take quadratic time.
        if not found and delimiter != "|":
            return
        yield from found
        at = row.end()


def _cell(start: int, cell: str, holds: Holds) -> Iterator[Finding]:
    value = cell.strip(' \t\r\n`*"')
    if (values.is_password(value) and not values.is_digest(value)) if holds is Holds.PASSWORD else is_key(value, holds):
        first = start + cell.index(value)
        yield Finding(first, first + len(value), holds.value)
