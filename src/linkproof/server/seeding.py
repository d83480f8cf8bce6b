"""What `linkproof demo --serve` shows. Nothing is canned: each job really runs on the sample shop."""

import secrets
from pathlib import Path

from linkproof.demo import Sample, Stage
from linkproof.server import linking
from linkproof.store import accounts, auditing, config, dictionary, link_jobs, sites
from linkproof.store.link_jobs import Kind
from linkproof.store.roles import Role

_TERMS = {"larger station": "/shop/power-station-1200/", "winter bundle": "/shop/winter-bundle/"}


def seed(sample: Sample, content: Path) -> tuple[str, str]:
    """Returns the administrator's name and password."""
    site = sites.add(sample.shop, allow_private=True)
    for sample.stage in (Stage.BEFORE, Stage.AFTER):
        auditing.run(sample.shop, {})
    sample.publish_from(content)
    config.change(site, {"content_store": str(content)})
    for term, target in _TERMS.items():
        dictionary.add(site, term, target)
    for kind in (Kind.SUGGEST, Kind.PLAN):
        linking.attempt(link_jobs.request(site, kind).id, lambda: False)
    password = secrets.token_hex(8)
    return accounts.add("demo", Role.ADMIN, password).name, password
