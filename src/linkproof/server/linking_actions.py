"""What a user can ask of auto-linking. Like `actions`, each function checks the user's rights. Workers do the work."""

from collections.abc import Sequence

from linkproof.errors import InputError, NotFoundError, RefusedError
from linkproof.i18n import _
from linkproof.server import access
from linkproof.server.linking import no_store
from linkproof.store import config, edits, history, link_jobs, proposals
from linkproof.store.link_jobs import Kind
from linkproof.store.models import LinkJob, ProposedLink, Site, User
from linkproof.store.roles import Right


def suggest(user: User, site_id: int) -> LinkJob:
    access.require(user, Right.MANAGE)
    site = access.site(user, site_id)
    if site.is_folder:
        raise RefusedError(_("The service does not read folders. Audit this one with `linkproof audit`."))
    if not history.known_pages(site).exists():
        raise RefusedError(_("Suggestions come from an audit. Crawl the site first."))
    return link_jobs.request(site, Kind.SUGGEST, user=user.name)


def plan(user: User, site_id: int) -> LinkJob:
    return link_jobs.request(_editable(user, site_id), Kind.PLAN, user=user.name)


def approve(user: User, site_id: int, ids: Sequence[int]) -> LinkJob:
    site = _editable(user, site_id)
    if config.value(site, "auto_linking_kill_switch"):
        raise RefusedError(_("No link is inserted while the kill switch is on."))
    return link_jobs.request(site, Kind.APPROVE, _still_pending(site, ids), user.name)


def reject(user: User, site_id: int, ids: Sequence[int]) -> int:
    site = _site(user, site_id)
    return proposals.reject(site, _still_pending(site, ids), user.name)


def reconsider(user: User, site_id: int, ids: Sequence[int]) -> int:
    """Forget that these links were rejected, so that the next plan may propose them again."""
    rejected = ProposedLink.objects.filter(site=_site(user, site_id)).exclude(rejected_at=None)
    return rejected.filter(id__in=ids).delete()[0]


def undo(user: User, site_id: int, batch_id: int) -> LinkJob:
    """The kill switch does not stop this."""
    site = _editable(user, site_id)
    if not edits.batches(site).filter(id=batch_id).exists():
        raise NotFoundError(_("There is no batch {id}.").format(id=batch_id))
    return link_jobs.request(site, Kind.UNDO, [batch_id], user.name)


def cancel(user: User, site_id: int) -> None:
    link_jobs.cancel(_site(user, site_id))


def _site(user: User, site_id: int) -> Site:
    access.require(user, Right.AUTO_LINK)
    return access.site(user, site_id)


def _editable(user: User, site_id: int) -> Site:
    site = _site(user, site_id)
    if not config.value(site, "content_store"):
        raise RefusedError(no_store())
    return site


def _still_pending(site: Site, ids: Sequence[int]) -> list[int]:
    if not (found := sorted(set(ids).intersection(proposals.pending(site).values_list("id", flat=True)))):
        raise InputError(_("No link of the current plan was ticked, so nothing was done."))
    return found
