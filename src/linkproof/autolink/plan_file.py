"""A plan as a table, one link a row, for a person to prune."""

import re
from collections.abc import Callable, Iterator
from os import PathLike

from linkproof.autolink import targets
from linkproof.autolink.plan import Choice, Link, Plan
from linkproof.autolink.rows import naming_line, read_rows
from linkproof.errors import InputError
from linkproof.i18n import _
from linkproof.tables import Column

HEADER = ("name", "line", "context", "text", "target_url", "term", "page", "offset", "version")

_COLUMNS = [Column(name, [name]) for name in ("page", "version", "offset", "text", "target_url", "term")]
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")
_WHOLE_NUMBER = re.compile(r"([0-9]{1,9}|[0-9]{1,3}(?:[ ,.'\xa0\u202f][0-9]{3}){1,2})(?:[.,]0{1,2})?")


def rows(plan: Plan) -> Iterator[tuple[object, ...]]:
    for change in plan.changes:
        page = change.page
        for link in change.placed():
            context = " ".join(f"{link.before}«{link.text}»{link.after}".split())
            yield page.name, link.line, context, link.text, link.target, link.term, page.id, link.offset, page.version


def read(path: str | PathLike[str], site: str | None, live: Callable[[str], str] = str) -> list[Choice]:
    """Any bad row raises an `InputError` that names it. `live` checks a target."""
    name, found = read_rows(path, _COLUMNS, needed=5)
    choices = []
    for row in found:
        cells = {column: _FORMULA_GUARD.sub("", text) for column, text in row.cells.items()}
        with naming_line(name, row.line):
            if not (number := _WHOLE_NUMBER.fullmatch(cells["offset"])):
                raise InputError(_("The offset must be a whole number, not “{value}”.").format(value=cells["offset"]))
            offset, target = int(re.sub(r"\D", "", number[1])), live(targets.internal(cells["target_url"], site))
        link = Link(offset, cells["text"], target, cells.get("term", cells["text"]))
        choices.append(Choice(cells["page"], cells["version"], link))
    return choices
