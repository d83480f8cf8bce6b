"""Stored settings. A site's own value wins over the one for all sites, and that over the built-in default."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import F, Q

from linkproof.audit.settings import Settings
from linkproof.errors import InputError
from linkproof.i18n import _
from linkproof.store.models import Setting, Site

DEFAULTS: dict[str, Any] = msgspec.to_builtins(Settings())

#: As a default, these would send one site's secrets or URLs to every other.
PER_SITE = frozenset({"header", "known_urls", "list", "base_url"})

_FLAGS = {
    "concurrency": "max_concurrent_jobs",
    "max_pages": "max_pages_per_run",
    "thin_threshold": "thin_content_threshold",
    "staging_host": "staging_hosts",
    "canonical_host": "canonical_hosts",
}


def key_for(name: str) -> str:
    """A setting's key, also from the name of its flag."""
    key = name.strip("-").replace("-", "_").lower()
    if (key := _FLAGS.get(key, key)) in DEFAULTS:
        return key
    if close := get_close_matches(key, DEFAULTS, 1):
        raise InputError(_("There is no setting “{name}”. Did you mean {close}?").format(name=name, close=close[0]))
    raise InputError(_("There is no setting “{name}”. `linkproof config get` lists them.").format(name=name))


def stored(site: Site | None) -> dict[str, Any]:
    rows = Setting.objects.filter(Q(site=None) | Q(site=site)).order_by(F("site").asc(nulls_first=True))
    return {key: value for key, value in rows.values_list("key", "value") if key in DEFAULTS}


def effective(site: Site | None, flags: Mapping[str, Any] | None = None) -> Settings:
    return Settings.of({**stored(site), **(flags or {})})


def shown(site: Site | None) -> dict[str, Any]:
    """Every setting's value, with secrets left out."""
    values = {**DEFAULTS, **stored(site)}
    return {**values, "header": [f"{line.partition(':')[0]}: ***" for line in values["header"]]}


@transaction.atomic
def change(site: Site | None, values: Mapping[str, Any]) -> None:
    """Store all of these or none. None takes a value away, so that the next level applies again."""
    given = {key: value for key, value in values.items() if value is not None}
    if site is None and (misplaced := PER_SITE & given.keys()):
        raise InputError(_("{name} belongs to one site: add --site URL.").format(name=min(misplaced)))
    checked = msgspec.to_builtins(Settings.of(given))
    Setting.objects.filter(site=site, key__in=values).delete()
    Setting.objects.bulk_create(Setting(site=site, key=key, value=checked[key]) for key in given)
