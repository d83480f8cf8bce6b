"""The edit log: journalling an edit before it is made, and reading back what was done."""

from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import Count, Q, QuerySet
from filelock import FileLock, Timeout
from msgspec.structs import asdict, astuple

from linkproof import home
from linkproof.autolink.content import ContentStore, PageError, fingerprint
from linkproof.autolink.log import Batch, LoggedLink
from linkproof.autolink.plan import Change, Link
from linkproof.autolink.targets import page_key
from linkproof.errors import RefusedError
from linkproof.i18n import _
from linkproof.store import bulk
from linkproof.store.models import Edit, EditBatch, InsertedLink, Site
from linkproof.store.models.edits import EditState, PlacedLink, Sighting
from linkproof.store.packing import Packer


@contextmanager
def editing(store: ContentStore) -> Iterator[None]:
    """Hold the store against other applies and undos on this machine, and settle what a killed one left open."""
    lock = FileLock(home.folder("locks") / f"content-{fingerprint(store.address.encode())}", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise RefusedError(_("Another apply or undo is at work on this content. Try again when it ends.")) from None
    try:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            connection.cursor().execute("PRAGMA synchronous=FULL")  # the journal must outlive a power cut too
        for edit in _pending(store):
            store.tidy(edit.page)
            if _landed(edit, store):
                mark(edit, EditState.WRITTEN)
            else:
                edit.delete()
        yield
    finally:
        lock.release()


def _pending(store: ContentStore) -> QuerySet[Edit]:
    return Edit.objects.filter(batch__store=store.address, state=EditState.PENDING)


def _landed(edit: Edit, store: ContentStore) -> bool:
    """A page that has become something else since may hold our links, so that counts as written."""
    try:
        return store.read(edit.page).data != Packer().unpack(edit.before)
    except PageError:
        return True


@transaction.atomic
def journal(batch: EditBatch, change: Change, after: bytes, orphans: Set[str]) -> Edit:
    """`orphans` are those of the change's targets to which nothing links."""
    page = change.page
    edit = Edit.objects.create(
        batch=batch,
        page=page.id,
        name=page.name,
        url=change.url,
        title=change.title,
        before=change.packed,
        after=Packer().pack(after),
        encoding=page.encoding,
    )
    columns = ("edit_id", "to_orphan", "sighting", *Link.__struct_fields__)
    rows = ((edit.id, link.target in orphans, Sighting.UNCHECKED.value, *astuple(link)) for link in change.placed())
    bulk.insert(InsertedLink, columns, rows)
    return edit


def mark(edit: Edit, state: EditState, *, saved: bytes | None = None) -> None:
    """`saved` is what the store really holds, where that is not what it was given."""
    after = {} if saved is None else {"after": Packer().pack(saved)}
    Edit.objects.filter(id=edit.id).update(state=state.value, **after)


def inserted(store: ContentStore, site: str | None) -> dict[str, set[str]]:
    """By page, the targets that we linked it to and did not take back."""
    never_made = [edit.id for edit in _pending(store) if not _landed(edit, store)]
    links = InsertedLink.objects.filter(edit__batch__store=store.address).exclude(edit__state=EditState.UNDONE)
    return by_page(links.exclude(edit__in=never_made).values_list("edit__page", "target").iterator(), site)


def by_page(pairs: Iterator[tuple[str, str]], site: str | None) -> dict[str, set[str]]:
    found = defaultdict(set)
    for page, target in pairs:
        found[page].add(page_key(target, site) or "")
    return found


def batches(site: Site | None = None, store: str | None = None) -> QuerySet[EditBatch]:
    """Those that changed something, newest first."""
    rows = EditBatch.objects.filter(id__in=Edit.objects.values("batch")).order_by("-id")
    rows = rows.filter(site=site) if site else rows
    return rows.filter(store=store) if store else rows


def links(batch: EditBatch) -> QuerySet[InsertedLink]:
    rows = InsertedLink.objects.filter(edit__batch=batch).order_by("id")
    return rows.select_related("edit").defer("edit__before", "edit__after")


def as_link(row: PlacedLink) -> Link:
    return Link(*(getattr(row, name) for name in Link.__struct_fields__))


def as_logged(row: InsertedLink) -> LoggedLink:
    state = row.edit.state if row.edit.state != EditState.WRITTEN else row.sighting
    return LoggedLink(name=row.edit.name, url=row.edit.url, state=state, **asdict(as_link(row)))


def summary(batch: EditBatch) -> Batch:
    rows = InsertedLink.objects.filter(edit__batch=batch)
    standing = Q(edit__state=EditState.WRITTEN)
    confirmed = standing & Q(sighting=Sighting.CONFIRMED)
    counts = rows.aggregate(
        pages=Count("edit", distinct=True),
        links=Count("id"),
        undone=Count("id", filter=Q(edit__state=EditState.UNDONE)),
        confirmed=Count("id", filter=confirmed),
        not_seen=Count("id", filter=standing & Q(sighting=Sighting.NOT_SEEN)),
    )
    cured = rows.filter(confirmed, to_orphan=True).order_by("target").values_list("target", flat=True).distinct()
    return Batch(
        id=batch.id,
        store=batch.store,
        started_at=batch.started_at,
        outcome=batch.outcome,
        applied_by=batch.applied_by,
        cured=list(cured),
        **counts,
    )
