"""Which stored site a URL or a folder means."""

from pathlib import Path

from linkproof import urls
from linkproof.audit.source import parse_target
from linkproof.errors import InputError
from linkproof.i18n import _
from linkproof.store.models import Site


def _identify(target: str | Path) -> tuple[str, str]:
    """A site keeps its history, settings and one active run whichever scheme is typed, with or without `www`."""
    place = parse_target(target)
    if isinstance(place, Path):
        url = place.resolve().as_uri()
        return f"folder:{url.removeprefix('file://')}", url
    return urls.bare(place), f"{urls.origin(place)}/"


def find(target: str | Path) -> Site | None:
    return Site.objects.filter(key=_identify(target)[0]).first()


def require(target: str | Path) -> Site:
    if site := find(target):
        return site
    message = _("{site} has not been audited yet. Run `linkproof audit` on it first.")
    raise InputError(message.format(site=_identify(target)[1]))


def register(target: str | Path) -> Site:
    key, url = _identify(target)
    return Site.objects.get_or_create(key=key, defaults={"url": url})[0]
