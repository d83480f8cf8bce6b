"""Notices answers that came from the network in between: a captive portal, a proxy, a provider's error page.

Anyone on the way can answer a plain HTTP request. One such answer looks like a page that has lost its link, so what
gives it away is that sites which have nothing to do with each other all say the same.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from linkproof import urls
from linkproof.backlinks.results import Reason, Result
from linkproof.net import Response
from linkproof.page.mentions import Mentions

#: Two sites may well have one owner, or have moved to one platform.
_CROWD = 3


class Hearsay(NamedTuple):
    """An answer for which no certificate vouches."""

    #: The registrable domain that was asked.
    site: str
    #: The other site's host that it redirected to, or a hash of the page's words.
    said: str | int


def hearsay(response: Response, page: Mentions | None) -> list[Hearsay]:
    """Error pages are left out, because every server of one make has the same."""
    chain = [*(hop.url for hop in response.hops), response.url]
    found = [
        Hearsay(_site(asked), urls.host(onward))
        for asked, onward in pairwise(chain)
        if _is_plain(asked) and _site(asked) != _site(onward)
    ]
    if page and _is_plain(response.url):
        # A portal may quote the address that was asked for, the time, or a ticket.
        words = " ".join([word for word in page.text.split() if word.isalpha() or not word.isascii()])
        found.append(Hearsay(_site(response.url), zlib.crc32(words.encode(errors="replace"))))
    return found


def suspects(heard: Mapping[int, Sequence[Hearsay]], from_buyer: Iterable[Hearsay]) -> list[int]:
    """The rows that got the same answer as a crowd of other sites, or as the buyer's own."""
    sites: dict[str | int, set[str]] = {}
    for answers in heard.values():
        for site, said in answers:
            sites.setdefault(said, set()).add(site)
    forged = {said for said, asked in sites.items() if len(asked) >= _CROWD}
    forged.update(said for site, said in from_buyer if sites.get(said, set()) - {site})
    return [row for row, answers in heard.items() if any(answer.said in forged for answer in answers)]


def withdrawn(result: Result) -> Result:
    """The row without anything that was read in the answer."""
    doubted = replace(result, error=Reason.INTERCEPTED, reasons=(), notes=(), evidence=())
    doubted.add(Reason.INTERCEPTED, url=result.final_url)
    return doubted


def _is_plain(url: str) -> bool:
    return url.startswith("http:")


def _site(url: str) -> str:
    return urls.domain(urls.host(url))
