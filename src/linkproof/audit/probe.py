"""Questions that no link asks: what a missing page looks like, what the host's twins do, how slow a page is."""

import secrets
from collections.abc import Callable
from statistics import median

from msgspec import Struct

from linkproof import urls
from linkproof.audit import conventions
from linkproof.audit.answers import answer_of
from linkproof.audit.records import Summary
from linkproof.audit.site import Node, Site
from linkproof.audit.source import Source
from linkproof.net import Read, Request, Response, start
from linkproof.net.robots import product_token

SLOW_SECONDS = 0.8
_MOST_TIMED = 20
_VARIANT_SECONDS = 5.0


class Sample(Struct):
    """What a probed URL ended in."""

    asked: str
    url: str
    status: int | None
    wall: bool
    page: Summary | None
    #: It has a password field, or its script can add noindex.
    excused: bool


class Probes(Struct):
    #: Paths that cannot exist.
    missing: list[Sample] = []
    variants: list[Sample] = []
    #: The median first-byte time of the slowest pages, by node id.
    timings: dict[int, float] = {}


class Prober:
    def __init__(self, site: Site, source: Source, summarise: Callable[[Response], Summary], *, private: bool) -> None:
        self._site, self._source, self._summarise, self._private = site, source, summarise, private

    async def run(self, types: set[str]) -> Probes:
        """Send only the probes that these check types need."""
        root = self._site.scope.root
        paths = [f"{root}{secrets.token_hex(8)}{ending}" for ending in ("/", ".html")]
        paths = [url for url in paths if self._allowed(url) and types & {"soft_404", "missing_pages_return_200"}]
        twins = [url for url in _variants(root) if self._allowed(url) and "host_variant_not_redirected" in types]
        missing = [start(self._sample(Request(url, Read.ALL, self._private, follow=self._allowed))) for url in paths]
        variants = [start(self._sample(self._guess(url))) for url in twins]
        probes = Probes([await sample for sample in missing], [await sample for sample in variants])
        slow = [node for node in self._site.pages if first_byte(node) > SLOW_SECONDS and "response_slow" in types]
        for node in sorted(slow, key=first_byte, reverse=True)[:_MOST_TIMED]:
            request = Request(node.url, Read.NOTHING, self._private, follow=lambda url: False)
            # One at a time, so that our own load is not in the figure.
            again = [await self._source.get(request), await self._source.get(request)]
            if all(response.ok for response in again):
                probes.timings[node.id] = median([first_byte(node), *(response.first_byte for response in again)])
        return probes

    def _guess(self, url: str) -> Request:
        seconds = min(self._site.settings.timeout, _VARIANT_SECONDS)
        return Request(url, Read.HTML, self._private, seconds, follow=lambda url: False, retry=False)

    def _allowed(self, url: str) -> bool:
        site = self._site
        if not site.scope.owns(url) or site.scope.skip(url, site.scope.zone(url), page=False):
            return False
        return site.settings.ignore_robots or site.rules(url).allows(url, product_token(site.settings.user_agent))

    async def _sample(self, request: Request) -> Sample:
        response = await self._source.get(request)
        page = self._summarise(response) if _has_html(response) else None
        scripted = page is not None and page.is_shell and b"noindex" in response.body
        login = b'type="password"' in response.body or b"type=password" in response.body
        login = login or (bool(response.hops) and conventions.is_account_page(response.url))
        wall = answer_of(response, read=True).wall
        return Sample(request.url, response.url, response.status, wall, page, scripted or login)


def first_byte(node: Node) -> float:
    return node.answer.first_byte if node.answer else 0.0


def _has_html(response: Response) -> bool:
    return response.is_html and bool(response.body) and not response.failure


def _variants(root: str) -> list[str]:
    name, authority = urls.host(root), urls.authority(root)
    schemes = ["http", "https"] if name == authority else [root.partition(":")[0]]
    hosts = [authority]
    if name.startswith("www."):
        hosts.append(authority.removeprefix("www."))
    elif "." in name and not urls.is_address(name) and urls.domain(name) == name:
        hosts.append(f"www.{authority}")
    return [url for scheme in schemes for host in hosts if (url := f"{scheme}://{host}/") != root]
