"""Text, CSV and TSV as rows of cells."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from turbohtml.detect import Detection, detect

from linkproof.errors import InputError
from linkproof.i18n import _
from linkproof.tables.cells import BLANK
from linkproof.tables.model import MAX_BYTES

# With every encoding allowed, a file whose only Russian word is "дом" is read as Hebrew.
_ENCODINGS = Detection(
    allowed=frozenset({"utf-8", "utf-8-sig", "utf-16le", "utf-16be", "windows-1252", "windows-1251"})
)
_COMMENT = re.compile(r"^[ \t]*#(?![ \t]*[\t,;|]).*\n?", re.MULTILINE)  # "#" alone is a header
_SAMPLE = 20_000


def decode(data: bytes, name: str) -> str:
    text = data.decode(detect(data, _ENCODINGS).codec or "utf-8", "replace").removeprefix("\ufeff")
    if "\x00" in text:
        raise InputError(_("{name} is not a text file. Save it as XLSX, or as CSV in UTF-8.").format(name=name))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def head(text: str) -> str:
    """The first whole lines, without comments."""
    sample = _COMMENT.sub("", text)[:_SAMPLE]
    return sample if len(sample) < _SAMPLE else sample.rpartition("\n")[0]


def separator(text: str, candidates: Sequence[str]) -> str | None:
    """None if the text has a single column."""
    sample = head(text)
    if not any(candidate in sample for candidate in candidates):
        return None
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=candidates)
    return (dialect.delimiter or None) if dialect else None


def lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """One cell a line, less the comments."""
    for number, line in enumerate(io.StringIO(text), 1):
        if (line := line.strip(BLANK)).startswith('"') and line.endswith('"'):
            line = line[1:-1].replace('""', '"').strip(BLANK)
        if not line.startswith("#"):
            yield number, [line]


def records(text: str, delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_BYTES)
    source = io.StringIO(text)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    line, start = 1, 0
    for cells in reader:
        end = source.tell()
        if reader.line_num > line:
            _check_quotes(text[start:end], delimiter, name, line)
        if not _COMMENT.match(text[start:end]) or any(cells[1:]):
            yield line, [cell.strip(BLANK) for cell in cells]
        line, start = reader.line_num + 1, end


def _check_quotes(record: str, delimiter: str, name: str, line: int) -> None:
    """A stray quote would silently swallow the rows that follow it."""
    try:
        list(csv.reader(io.StringIO(record), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        message = _("{name}, line {line}: a quotation mark is opened and not closed.")
        raise InputError(message.format(name=name, line=line)) from None
