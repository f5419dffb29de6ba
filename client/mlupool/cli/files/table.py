"""Delimited text as people save it. Whatever could be read in two ways is refused."""

import csv
import re
from array import array
from difflib import get_close_matches
from reprlib import repr as brief

import numpy as np

from mlupool.arrays.columns import are_meaningful, select
from mlupool.errors import FileError
from mlupool_proto.types.errors import Refused

Lines = list[tuple[int, str]]

# A spreadsheet's #N/A or #DIV/0! is a broken value, not a comment.
COMMENT = re.compile(r"//|```|sep=.$|#(?!N/A|[A-Z/0]+[!?])")
STARTS_AS_NUMBER = re.compile(r"""[\s"',;|]*(?:[-+]?\.?\d|[-+]?(?:nan|inf|infinity|true|false)\b)""", re.I)
BROKEN_VALUE = re.compile(r"(?i:n[/.]?a\.?|null|none|nil|missing|error)|[-+.,\dOoIl]+|#.*")
VALUE_IN_TEXT = re.compile(r"\d\.\d|^[^,;\t]*[ =]-?\d+\W*$")
BOX_FORMATS = {
    "xyxy": "x1 y1 x2 y2",
    "yxyx": "y1 x1 y2 x2",
    "xywh": "x y w h",
    "cxcywh": "cx cy w h",
    "ltwh": "left top w h",
    "tlwh": "top left w h",
}
"""The words by which detection libraries name all four columns at once."""


def parse_number(cell: str, where: str) -> float:
    """Reads one value; booleans count as 0 and 1."""
    word = cell.strip().lower()
    if not word:
        raise FileError(f"{where}: a cell is empty; fill it in (nan is accepted) or remove its row")
    if word in ("true", "false"):
        return float(word == "true")
    try:
        return float(word.replace("_", "?"))  # float() would take the typo 1_5 for 15.
    except ValueError:
        raise FileError(f"{where}: {brief(cell)} is not a number; write a plain one such as 1234.5") from None


def parse_table(text: str, file: str, rank: int | None, columns: int | None, forms: str) -> np.ndarray:
    """The data rows as a 2-D float64 array, without titles, header and index column, in the order of `forms`."""
    lines = list(enumerate(text.replace("\N{MINUS SIGN}", "-").split("\n"), 1))
    rows = [(n, line) for n, line in lines if (bare := line.strip()) and not COMMENT.match(bare)]
    while rows and not rows[-1][1].strip(",;| \t\x1a"):
        rows.pop()
    start = next((i for i, (_, line) in enumerate(rows) if STARTS_AS_NUMBER.match(line)), len(rows))
    above, rows = [row for row in rows[:start] if row[1].strip(",;| \t")], rows[start:]
    # A lone "" is a blank row above the header, but below it an empty cell.
    above = [row for row in above[:-1] if row[1] != '""'] + above[-1:]
    sample = next((line for _, line in rows or above), "")
    delimiter = next((d for d in ";\t|, " if d in re.sub(r'"[^"]*"', "0", sample.strip())), ";")
    first = _split(sample, delimiter)
    wanted = 1 if rank == 1 else columns
    if not rows:
        if len(above) > 1 or not all(map(_is_word, first)):
            raise FileError(f"{file}, line {above[-1][0]}: no row starts with a number; remove text columns")
        return np.empty((0, columns or len(first)))

    header = _header(above, delimiter, len(first), file)
    counting = [str(i) for i in range(len(first))]
    if not header and len(rows) > 1 and first == ["", *counting[:-1]] and wanted != len(first):
        header, rows = first, rows[1:]
    elif not header and len(rows) > 1 and first == counting and rows[1][1].count(".") == len(first):
        raise FileError(
            f"{file}, line {rows[0][0]}: {brief(sample)} may be pandas' column numbers or data; "
            "remove the line, or write its 0 as 0.0"
        )
    if len(header) == 1 or wanted == 1:
        split_decimals = delimiter == "," and len(header) < 2 and len(rows) + len(header) > 1
        if split_decimals and all(re.fullmatch(r"\s*-?\d+(,\d+)?\s*", line) for _, line in rows):
            raise FileError(
                f"{file}, line {rows[0][0]}: {brief(sample)} may be two columns or hold a decimal comma; "
                "use decimal points, or name both columns in a header"
            )
    named = [(above[-1][0] if above else 1, header)] if len(header) == len(first) > 1 else []
    if forms and not are_meaningful(header if named else []):
        named = _names_elsewhere(lines[: rows[0][0] - 1], len(first)) or named
    order = list(range(len(first)))
    for number, names in named[-1:]:
        order = named_columns(names, forms, wanted, f"{file}, line {number}")
    skip = min(order)
    table = _values(rows, delimiter, len(first), skip, file)[:, np.subtract(order, skip)]
    if len(table) > 1 and table.shape[1] - 1 == wanted and (np.diff(table[:, 0]) == 1).all():
        raise FileError(
            f"{file} has {table.shape[1]} columns for {wanted} wanted, and the first looks like row numbers; "
            "remove it, or name it index in a header"
        )
    return table


def named_columns(names: list[str], forms: str, wanted: int | None, where: str) -> list[int]:
    try:
        return select(names, forms, wanted)
    except Refused as error:
        raise FileError(f"{where}: {error.reason}") from None


def _names_elsewhere(lines: Lines, width: int) -> list[tuple[int, list[str]]]:
    """The lines that name each column but are no header: a comment as NumPy writes, or names above a row of units."""
    found = []
    for number, line in lines:
        text = line.rpartition(":")[2].strip("#/ \t[]()")
        names = re.split(r"\s*[,;|\t]\s*" if re.search(r"[,;|\t]", text) else r"\s+", text)
        names = BOX_FORMATS.get(text.lower(), "").split() or names
        if len(names) == width > 1 and are_meaningful(names):
            found.append((number, names))
    return found


def _split(line: str, delimiter: str) -> list[str]:
    """The line's cells, less the empty ones at its end."""
    line = line.rstrip(delimiter + " \t")
    if '"' in line:
        try:
            return next(csv.reader([line.lstrip(" ")], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            return [line]
    return line.split(None if delimiter == " " else delimiter) if line else []


def _is_word(cell: str, alone: bool = False) -> bool:
    """Whether a cell is surely text, rather than a mistyped or missing value such as O.5, x7 or N/A."""
    cell = cell.strip()
    if STARTS_AS_NUMBER.match(cell) or BROKEN_VALUE.fullmatch(cell):
        return cell == "l" and not alone  # A 3-D box's length.
    if get_close_matches(cell[:9].lower(), ["true", "false"], cutoff=0.75):
        return False
    return bool(re.search(r"[^\W\d]{2}|^[^\W\d]$" if alone else r"[^\W\d]", cell))


def _header(above: Lines, delimiter: str, width: int, file: str) -> list[str]:
    """The cells of the last line above the data. Raises if any line above the data might be data itself."""
    cells: list[str] = []
    for number, line in above:
        cells = [cell.strip() for cell in _split(line, delimiter)]
        filled = [cell for cell in cells if cell]
        # Only a title, which has a header below it, may hold numbers after its first word.
        checked = filled if number == above[-1][0] else filled[:1]
        holds_value = number == above[-1][0] and len(filled) == width and VALUE_IN_TEXT.search(line)
        for cell in checked or [""]:
            if holds_value or not _is_word(cell, alone=len(filled) == 1):
                raise FileError(
                    f"{file}, line {number}: {brief(line)} is neither numbers nor column names; "
                    "correct it, or start the line with # if it is not data"
                )
    if width == 1 and len(above) > 1 and above[-2][0] + 1 == above[-1][0]:
        raise FileError(
            f"{file}, line {above[-1][0]}: {brief(above[-1][1])} may be a header or a bad value; "
            "correct it, or start the title above it with #"
        )
    if len(cells) not in (0, 1, width) and delimiter != " ":
        raise FileError(
            f"{file}, line {above[-1][0]}: the header has {len(cells)} cells but the next row has {width}; "
            "fill in empty cells and use decimal points, or start the line with # if it is a title"
        )
    return cells


def _has_decimal_commas(rows: Lines, delimiter: str, file: str) -> bool:
    body = "\n".join(line for _, line in rows)
    pattern = r'"[-+]?(\d+,\d+)' if delimiter == "," else r"(?<!\d)(\d+,\d+)"
    if ('"' if delimiter == "," else ",") not in body or not (found := re.search(pattern, body)):
        return False
    grouped = (re.fullmatch(r"[1-9]\d{0,2},\d{3}", match[1]) for match in re.finditer(pattern, body))
    if "." in body or all(grouped):
        number = rows[body.count("\n", 0, found.start())][0]
        raise FileError(
            f"{file}, line {number}: the comma in {brief(found[1])} may mark decimals, thousands or columns; "
            "use decimal points and no thousands separators"
        )
    return True


def _values(rows: Lines, delimiter: str, width: int, skip: int, file: str) -> np.ndarray:
    decimal_commas = _has_decimal_commas(rows, delimiter, file)
    values = array("d")
    for number, line in rows:
        cells = _split(line, delimiter)
        if len(cells) != width:
            raise FileError(
                f"{file}, line {number}: {brief(line)} has {len(cells)} values but line {rows[0][0]} has "
                f"{width}; fill in empty cells (nan is accepted), or remove the line"
            )
        cells = [cell.replace(",", ".") for cell in cells[skip:]] if decimal_commas else cells[skip:]
        try:
            if "_" not in line:
                values.fromlist(list(map(float, cells)))
                continue
        except ValueError:
            pass
        values.fromlist([parse_number(cell, f"{file}, line {number}") for cell in cells])
    return np.frombuffer(values).reshape(len(rows), width - skip)
