"""A site's pending plan, whose links a person approves or rejects one by one."""

from collections.abc import Collection
from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from msgspec.structs import asdict

from linkproof.autolink.content import PageError
from linkproof.autolink.log import Done
from linkproof.autolink.plan import Change, Choice, Plan
from linkproof.store import edits
from linkproof.store.linking import Linker
from linkproof.store.models import ProposedLink, Site


def pending(site: Site) -> QuerySet[ProposedLink]:
    """In the plan's order."""
    return ProposedLink.objects.filter(site=site, rejected_at=None).order_by("id")


@transaction.atomic
def propose(site: Site, plan: Plan) -> None:
    """Make this the pending plan. Its links get new ids, so that a decision on the old one approves nothing unseen."""
    pending(site).delete()
    rows = (
        ProposedLink(
            site=site,
            store=plan.store,
            page=change.page.id,
            name=change.page.name,
            url=change.url,
            version=change.page.version,
            **asdict(link),
        )
        for change in plan.changes
        for link in change.placed()
    )
    ProposedLink.objects.bulk_create(rows, batch_size=1000)


def reject(site: Site, ids: Collection[int], user: str = "") -> int:
    """No later plan links these pages to these targets."""
    return pending(site).filter(id__in=ids).update(rejected_at=timezone.now(), rejected_by=user)


def approve(linker: Linker, ids: Collection[int] | None = None) -> Done:
    """Insert these pending links, or all of them. The links still pending on the same pages stay valid."""
    assert linker.site
    waiting = pending(linker.site).filter(store=linker.store.address)
    rows = list(waiting if ids is None else waiting.filter(id__in=ids))
    plan = linker.review(Choice(row.page, row.version, edits.as_link(row)) for row in rows)
    done = linker.apply(plan)
    done.skipped[:0] = plan.skipped
    with transaction.atomic():
        for start in range(0, len(rows), 500):
            waiting.filter(id__in=[row.id for row in rows[start : start + 500]]).delete()
        left = set(waiting.values_list("page", flat=True))
        moved = [change for change in plan.changes if change.page.id in left]
    for change in moved:
        _follow(linker, change, waiting.filter(page=change.page.id, version=change.page.version))
    return done


def _follow(linker: Linker, change: Change, rows: QuerySet[ProposedLink]) -> None:
    """Move a page's other pending links past the ones that were just inserted."""
    with suppress(PageError):
        now = linker.store.read(change.page.id)
        if now.data == change.texts()[1].encode(change.page.encoding):
            for row in rows:
                row.offset, row.version = change.moved(row.offset), now.version
                row.save(update_fields=["offset", "version"])
