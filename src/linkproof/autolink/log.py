"""What was done to a content store, as plain data."""

from datetime import datetime

from msgspec import Struct

from linkproof.autolink.content import Skipped
from linkproof.autolink.plan import Link


class Done(Struct, kw_only=True):
    """What one apply or undo did, as far as it got."""

    #: None if there was nothing to do.
    batch: int | None = None
    pages: int = 0
    links: int = 0
    skipped: list[Skipped] = []


class Batch(Struct, kw_only=True):
    id: int
    store: str
    started_at: datetime
    outcome: str
    applied_by: str
    pages: int
    #: All its links, those taken back, and what the last crawl made of the others.
    links: int
    undone: int
    confirmed: int
    not_seen: int
    #: Targets that were orphans, and to which a crawl has found one of its links.
    cured: list[str]


class LoggedLink(Link, frozen=True, kw_only=True):
    name: str
    url: str
    #: `pending`, `undone`, `unchecked`, `confirmed` or `not_seen`.
    state: str
