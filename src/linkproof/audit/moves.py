"""Reads a redirect map: a table of old and new URLs."""

import re
from os import PathLike

from msgspec import Struct

from linkproof import urls
from linkproof.audit.discover import split_credentials
from linkproof.audit.source import parse_address
from linkproof.errors import InputError
from linkproof.i18n import _
from linkproof.tables import Column, Kind, Skip, Skipped, read_table

_OLD = """old url, old urls, old, old address, old path, old page, old link, from, from url, redirect from, source url,
    source, original url, legacy url, current url, origin, ancienne url, anciennes url, ancienne adresse, ancienne page,
    ancienne, ancien, url source, url d'origine, url actuelle, origine, старый url, старый урл, старый адрес,
    старая ссылка, старая страница, старый, исходный url, откуда, источник, было"""
_NEW = """new url, new urls, new, new address, new path, new page, new link, to, to url, redirect to, redirect url,
    target url, target, destination url, destination, nouvelle url, nouvelles url, nouvelle adresse, nouvelle page,
    nouvelle, nouveau, url cible, url de destination, cible, vers, новый url, новый урл, новый адрес, новая ссылка,
    новая страница, новый, целевой url, куда, цель, стало"""
# It would pass for a host's name.
_FILE = re.compile(r"[\w.-]+\.(?:html?|php|aspx?|jsp|pdf)(?:[?#]|$)", re.IGNORECASE)
_PASSWORD = re.compile(r"(?<=//)[^/]*@")


class Move(Struct, frozen=True):
    line: int
    old: str
    new: str
    #: False if either is no http(s) URL. That one is then as it was written.
    valid: bool = True


class Plan(Struct, frozen=True):
    name: str
    #: The header, or the number, of the columns that were read as `old` and `new`.
    columns: dict[str, str]
    moves: list[Move]
    #: Rows that could not be read as a move.
    skipped: list[Skipped]
    #: The origins that the map names, each with the header for a password that its URLs held. No report shows this.
    origins: dict[str, tuple[str, ...]]


def read_map(source: str | PathLike[str], *, base_url: str | None = None, sheet: str | None = None) -> Plan:
    """Read a text, CSV, TSV or XLSX file, or standard input for `-`. Raises `InputError` with the cause."""
    columns = [
        Column(name, [header.strip() for header in headers.split(",")], Kind.URL_OR_PATH, required=True)
        for name, headers in (("old", _OLD), ("new", _NEW))
    ]
    if isinstance(source, str) and urls.is_http(source):
        raise InputError(_("MAP is a file of old and new URLs, not an address. The site's address goes in --base-url."))
    table = read_table(source, columns, sheet=sheet)
    if not table.rows:
        raise InputError(_("{name} holds no pair of an old and a new URL.").format(name=table.name))
    base = parse_address(base_url) or urls.typed(base_url) if base_url else None
    origins: dict[str, tuple[str, ...]] = {}

    def absolute(text: str, line: int) -> str | None:
        if _FILE.match(text):
            text = f"/{text}"
        if text.startswith("/") and not text.startswith("//"):
            if base is None:
                message = _("Line {line} of {name} holds a path with no site. Give the site's address with --base-url.")
                raise InputError(message.format(line=line, name=table.name))
            text = urls.resolve(base, text) or ""
        if (typed := urls.typed(text, base.partition(":")[0] if base else "https")) is None:
            return None
        url, password = split_credentials(typed)
        origins[urls.origin(url)] = password or origins.get(urls.origin(url), ())
        return url

    moves = []
    for row in table.rows:
        old = absolute(row.cells["old"], row.line)
        new = absolute(row.cells["new"].removesuffix(";"), row.line)  # as a line of nginx's map ends
        written = {name: _PASSWORD.sub("", text) for name, text in row.cells.items()}
        moves.append(Move(row.line, old or written["old"], new or written["new"], bool(old and new)))
    skipped = [row for row in table.skipped if row.reason is not Skip.ABOVE_HEADER]
    return Plan(table.name, table.columns, moves, skipped, origins)
