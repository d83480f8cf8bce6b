"""A vendor's file, as it came."""

from collections.abc import Iterator
from datetime import date
from os import PathLike

from msgspec import Struct

from linkproof.backlinks import dates, headers, prices
from linkproof.backlinks.order import Placement
from linkproof.errors import InputError
from linkproof.i18n import N_, _
from linkproof.page.text import fold
from linkproof.tables import Column, Format, Kind, Row, Skipped, read_table

_NOTHING = frozenset({"", "-", "--", "n/a", "#n/a", "null"})
_BAD_PRICE = N_("Line {line}: {value} is not a price, so the row has none.")
_ASSUMED_PRICE = N_(
    "Line {line}: the price {value} was read as thousands. Write it with two decimals if that is wrong."
)
_BAD_DATE = N_("Line {line}: {value} is not a date, so the row has no expiry. Write it as YYYY-MM-DD.")
_AMBIGUOUS_DATE = N_("Line {line}: {value} can be read in two ways, so the row has no expiry. Write it as YYYY-MM-DD.")


class Caveat(Struct, frozen=True):
    """A price or a date that could not be read with certainty. The row is checked all the same."""

    line: int
    value: str
    message: str

    def __str__(self) -> str:
        return _(self.message).format(line=self.line, value=self.value)


class Delivery(Struct, frozen=True):
    """The rows of a file, and how it was read. Iterating over it gives the rows."""

    name: str
    format: Format
    sheet: str | None
    #: The header that was used for `source`, `target`, `anchor`, `price` and so on. Empty for a plain list.
    columns: dict[str, str]
    placements: list[Placement]
    skipped: list[Skipped]
    caveats: list[Caveat]

    def __iter__(self) -> Iterator[Placement]:
        return iter(self.placements)


def read_delivery(
    source: str | PathLike[str], *, format: str | None = None, column: str | None = None, sheet: str | None = None
) -> Delivery:
    """Read a text, CSV, TSV or XLSX file, or standard input for `-`. Columns that are not used are not kept.

    `column` is the header, or the number, of the column of delivered pages. Raises `InputError` with the cause if the
    file is unreadable, is ambiguous or holds no URL.
    """
    columns = [
        Column("source", headers.SOURCE, Kind.URL, required=True, chosen=column, option="--csv-column"),
        Column("target", headers.TARGET, Kind.URL),
        Column("anchor", headers.ANCHOR),
        Column("price", headers.PRICE),
        Column("currency", headers.CURRENCY),
        Column("vendor", headers.VENDOR),
        Column("order_number", headers.ORDER_NUMBER),
        Column("expires", headers.EXPIRES),
    ]
    table = read_table(source, columns, format=Format(format) if format else None, sheet=sheet)
    if not table.rows:
        raise InputError(_("{name} holds no URL.").format(name=table.name))
    reader = _RowReader(table.rows, prices.currency_in(table.columns.get("price", "")))
    placements = list(map(reader.read, table.rows))
    return Delivery(table.name, table.format, table.sheet, table.columns, placements, table.skipped, reader.caveats)


class _RowReader:
    """Knows what a column as a whole says about its doubtful cells."""

    def __init__(self, rows: list[Row], currency: str | None) -> None:
        written = {row.cells["price"] for row in rows if "price" in row.cells}
        named = {prices.currency_in(text) for text in written} - {None}
        self._currency = currency or (named.pop() if len(named) == 1 else None)
        self._mark = prices.decimal_mark(written)
        self._day_first = dates.is_day_first({row.cells["expires"] for row in rows if "expires" in row.cells})
        self.caveats: list[Caveat] = []

    def read(self, row: Row) -> Placement:
        cells = {name: text for name, text in row.cells.items() if name == "source" or fold(text) not in _NOTHING}
        price = self._price(cells["price"], row.line) if "price" in cells else None
        stated = cells.get("currency", "")
        return Placement(
            cells["source"],
            cells.get("target"),
            " ".join(cells["anchor"].split()) if "anchor" in cells else None,
            price.amount if price else None,
            (price.currency or prices.currency_in(stated) or stated or self._currency) if price else None,
            cells.get("vendor"),
            cells.get("order_number"),
            self._expiry(cells["expires"], row.line) if "expires" in cells else None,
            row.line,
        )

    def _price(self, text: str, line: int) -> prices.Price | None:
        price = prices.read_price(text, self._mark)
        if price is None or price.assumed:
            self.caveats.append(Caveat(line, text[:40], _ASSUMED_PRICE if price else _BAD_PRICE))
        return price

    def _expiry(self, text: str, line: int) -> date | None:
        found = dates.readings(text, self._day_first)
        if len(found) == 1:
            return found[0]
        if not dates.never_expires(text):
            self.caveats.append(Caveat(line, text[:40], _AMBIGUOUS_DATE if found else _BAD_DATE))
        return None
