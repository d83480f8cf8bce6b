"""Spares the site a page that has not changed: ask with its validators and, on 304, reuse the last crawl's record.

Validators can lie. A CMS may send a post's date while its menu changes, and a 304 need not repeat a new header. So a
few pages are downloaded regardless, and if one has changed behind unchanged validators, nothing is reused.
"""

import time
from collections.abc import Callable, Iterable
from email.utils import mktime_tz, parsedate_tz

from msgspec import Raw, Struct
from xxhash import xxh3_64_intdigest

from linkproof.audit.records import Validators, decode_visit, encode
from linkproof.audit.source import Source
from linkproof.net import Request, Response
from linkproof.spool import Kept, Spool

# The headers that a page's findings depend on. A 304 must repeat the first kind, and may leave out the second.
_RULES = ("x-robots-tag", "link", "refresh", "content-security-policy")
_FORM = ("content-type", "content-encoding")
_ONE_IN, _MOST_SAMPLES = 30, 20


def _digest(response: Response, names: tuple[str, ...]) -> int:
    return xxh3_64_intdigest("\0".join([response.headers.get(name, "") for name in names]).encode())


def validators_of(response: Response) -> Validators | None:
    etag, modified = response.headers.get("etag", ""), response.headers.get("last-modified", "")
    if not (etag or modified) or response.status != 200 or response.failure or not (etag + modified).isprintable():
        return None
    # Both often count whole seconds, so a page that was just written could change again without changing them.
    if modified and (
        not (date := parsedate_tz(modified)) or not 1970 < date[0] < 3000 or time.time() - mktime_tz(date) < 2
    ):
        return None
    return Validators(
        etag, modified, _digest(response, _RULES), _digest(response, _FORM), xxh3_64_intdigest(response.body)
    )


class _Known(Struct, gc=False):
    record: Kept
    validators: Validators


class Revisits:
    """The last crawl's pages. Their records wait in a temporary file."""

    def __init__(self, records: Iterable[Raw]) -> None:
        self._known: dict[str, _Known] = {}
        #: The pages that `verify` downloaded, so that the crawl need not ask again.
        self.samples: dict[str, Response] = {}
        spool = Spool()
        for record in records:
            if (visit := decode_visit(record)).validators:
                self._known[visit.url] = _Known(spool.keep(bytes(record)), visit.validators)

    async def verify(self, source: Source, first: Response, allowed: Callable[[str], bool]) -> None:
        addresses = list(self._known)
        step = max(_ONE_IN, len(addresses) // _MOST_SAMPLES)
        chosen = [url for url in addresses[step - 1 :: step] if url != first.url and allowed(url)]
        asked = [source.get(Request(url, private_ok=first.private, follow=lambda url: False)) for url in chosen]
        responses = [await answer for answer in asked]
        self.samples = {response.url: response for response in responses if response.ok and not response.failure}
        for response in (first, *self.samples.values()):
            known, now = self._known.get(response.url), validators_of(response)
            if known and now and _misleads(known.validators, now):
                self._known.clear()

    def conditions(self, url: str) -> tuple[str, ...]:
        if (known := self._known.get(url)) is None:
            return ()
        lines = (("If-None-Match", known.validators.etag), ("If-Modified-Since", known.validators.modified))
        return tuple(f"{name}: {value}" for name, value in lines if value)

    def record(self, unchanged: Response) -> bytes | None:
        """The record for a 304, or None if the page must be downloaded after all."""
        known = self._known.pop(unchanged.url)
        if known.validators.rules != _digest(unchanged, _RULES):
            return None
        visit = decode_visit(known.record.read())
        # The time to say "unchanged" is not the page's. A slow page is timed again anyway.
        visit.answer.first_byte = max(visit.answer.first_byte, unchanged.first_byte)
        return encode(visit)


def _misleads(before: Validators, now: Validators) -> bool:
    same_tag = before.etag.removeprefix("W/") == now.etag.removeprefix("W/") and before.modified == now.modified
    return before.form != now.form or before.rules != now.rules or (same_tag and before.body != now.body)
