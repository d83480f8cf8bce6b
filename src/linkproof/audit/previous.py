"""What earlier runs, or a baseline, tell a new one."""

from msgspec import Struct

from linkproof.audit.issues import Issue


class PastPage(Struct, frozen=True, gc=False):
    indexable: bool
    lastmod: str | None
    body_hash: str | None


class Previous(Struct, kw_only=True):
    #: The issues that were found and have not been seen fixed since, by fingerprint. None if there is no earlier run.
    issues: dict[str, Issue] | None = None
    #: The fingerprints of issues that were fixed.
    fixed: set[str] = set()
    #: Why an issue is muted, by fingerprint.
    muted: dict[str, str] = {}
    #: The last crawl's pages, by URL.
    pages: dict[str, PastPage] = {}
    #: The issues of a baseline, by fingerprint. The report says which of them were examined.
    baseline: dict[str, Issue] = {}
