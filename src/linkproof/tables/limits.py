"""How large an input file may be."""

from collections.abc import Iterable

from linkproof.errors import InputError
from linkproof.i18n import _, number
from linkproof.tables.model import MAX_BYTES, MAX_ROWS, Grid


def too_large(name: str) -> InputError:
    message = _("{name} is larger than {size} MB. Split it into several files.")
    return InputError(message.format(name=name, size=number(MAX_BYTES // 1_000_000)))


def within_limit(rows: Iterable[tuple[int, list[str]]], name: str) -> Grid:
    """The rows that are not empty. The limit leaves room for a header."""
    grid: Grid = []
    for row in rows:
        if any(row[1]):
            grid.append(row)
            if len(grid) > MAX_ROWS + 1:
                raise too_long(name)
    return grid


def too_long(name: str) -> InputError:
    message = _("{name} has more than {count} rows. Split it into several files.")
    return InputError(message.format(name=name, count=number(MAX_ROWS)))
