"""A new file against a campaign's earlier ones: which rows are known, which are sold again, and which renewed."""

from collections import Counter, deque
from collections.abc import Sequence
from datetime import date, timedelta
from enum import Enum, auto
from typing import NamedTuple

from linkproof import urls
from linkproof.backlinks.order import Placement
from linkproof.backlinks.target import Target, page_key
from linkproof.page.text import fold

#: Paying again for a link whose time is up, or will be this soon, is a renewal.
RENEWAL = timedelta(days=30)
#: A file under another name must repeat this much of an earlier one to pass for its new version.
_ENOUGH_LINKS, _ENOUGH_SHARE = 5, 0.9


class Fate(Enum):
    NEW = auto()
    #: The same row of the same order, read again.
    KNOWN = auto()
    RESOLD = auto()
    RENEWED = auto()


class Delivered(NamedTuple):
    """A stored link. Its row has a target of its own."""

    id: int
    delivery: int
    row: Placement


class Sorting(NamedTuple):
    #: The delivery of which the file is a new version.
    revises: int | None
    #: For each row, with the earlier link that it repeats.
    fates: list[tuple[Fate, Delivered | None]]


def sort_out(
    rows: Sequence[Placement], name: str, earlier: Sequence[Delivered], names: dict[int, str], today: date
) -> Sorting:
    """`earlier` is oldest first, and `names` has each delivery's file name. In doubt, a row is not called resold."""
    keys = list(map(_key, rows))
    by_key: dict[object, list[Delivered]] = {}
    for link in earlier:
        by_key.setdefault(_key(link.row), []).append(link)
    revised = _revised(dict(zip(keys, rows, strict=True)), by_key, name, names)
    # Each stored link stands for one row, so that a row that the file holds twice is stored twice.
    free: dict[object, deque[Delivered]] = {}
    for key, links in by_key.items():
        for link in links:
            order = ("file", link.delivery) if link.delivery == revised else _order(link.row)
            free.setdefault((key, order), deque()).append(link)
    fates: list[tuple[Fate, Delivered | None]] = []
    repeats: dict[object, Delivered | None] = {}
    for key, row in zip(keys, rows, strict=True):
        in_file, in_order = free.get((key, ("file", revised))), _order(row) and free.get((key, _order(row)))
        if in_file and not _other_order(row, in_file[0].row):
            fates.append((Fate.KNOWN, in_file.popleft()))
        elif in_order and not _other_order(row, in_order[0].row):
            fates.append((Fate.KNOWN, in_order.popleft()))
        else:
            if (alike := (key, row.order_number, row.vendor)) not in repeats:  # a file may hold one row many times
                others = (link for link in reversed(by_key.get(key, ())) if not _same_order(row, link, revised))
                repeats[alike] = next(others, None)
            fates.append(_repeat(repeats[alike], today))
    return Sorting(revised, fates)


def _key(row: Placement) -> object:
    url = urls.typed(row.source)
    return page_key(url) if url else row.source, Target.parse(row.target or "").key


def _order(row: Placement) -> tuple[str, object] | None:
    return ("order", fold(row.order_number)) if row.order_number else None


def _other_order(row: Placement, old: Placement) -> bool:
    pairs = ((row.order_number, old.order_number), (row.vendor, old.vendor))
    return any(ours and theirs and fold(ours) != fold(theirs) for ours, theirs in pairs)


def _same_order(row: Placement, link: Delivered, revised: int | None) -> bool:
    related = link.delivery == revised or (_order(row) is not None and _order(row) == _order(link.row))
    return related and not _other_order(row, link.row)


def _revised(
    rows: dict[object, Placement], by_key: dict[object, list[Delivered]], name: str, names: dict[int, str]
) -> int | None:
    """The delivery that the file mostly repeats, or under whose name it comes with nothing new."""
    sizes = Counter(delivery for links in by_key.values() for delivery in {link.delivery for link in links})
    shared = Counter(
        delivery
        for key, row in rows.items()
        for delivery in {link.delivery for link in by_key.get(key, ()) if not _other_order(row, link.row)}
    )
    likely = [
        (count, names[delivery] == name, delivery)
        for delivery, count in shared.items()
        if count >= max(_ENOUGH_LINKS, _ENOUGH_SHARE * sizes[delivery])
        or (names[delivery] == name and (2 * count > sizes[delivery] or count == len(rows)))
    ]
    return max(likely)[2] if likely else None


def _repeat(link: Delivered | None, today: date) -> tuple[Fate, Delivered | None]:
    if link is None:
        return Fate.NEW, None
    return Fate.RENEWED if link.row.expires and link.row.expires <= today + RENEWAL else Fate.RESOLD, link
