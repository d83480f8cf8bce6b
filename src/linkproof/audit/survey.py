"""The crawled site as the checks see it. What several checks must agree on, such as "indexable", is decided here."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from linkproof import urls
from linkproof.audit import conventions
from linkproof.audit.graph import Graph
from linkproof.audit.previous import Previous
from linkproof.audit.probe import Probes
from linkproof.audit.records import Answer, Kind, Summary
from linkproof.audit.report import Reason, Run, Status
from linkproof.audit.scope import Zone
from linkproof.audit.site import LISTED, Chain, Node, Site
from linkproof.net import Response, walls
from linkproof.net.robots import GOOGLEBOT
from linkproof.page.sketch import similarity
from linkproof.page.text import fold

_MOST_RIVALS = 3
_NOT_FOUND = re.compile(
    r"(?:(?:oops|sorry|error|erreur|ошибка)\W*)*(?:404\W*)?(?:error|erreur|ошибка)?\W*"
    r"(?:(?:this |the |that )?(?:page |file |product |article )?(?:was |is )?not found|nothing found"
    r"|(?:this |the |that )?page (?:(?:does not|doesn't) exist|(?:cannot|can't|could not) be found)"
    r"|page (?:introuvable|non trouvee)|(?:страница|товар) не найдена?|ничего не найдено|seite nicht gefunden"
    r"|pagina no encontrada)?\W*(?:404)?\W*"
)
_TITLE_PARTS = re.compile(r" [-|·:/»] |: ")


class Survey:
    def __init__(
        self,
        site: Site,
        start: Response,
        probes: Probes | None,
        previous: Previous,
        run: Run,
        *,
        live: bool,
    ) -> None:
        self.site, self.settings, self.start = site, site.settings, start
        self.probes, self.probed = probes or Probes(), probes is not None
        self.previous, self.now, self.live = previous, run.started_at, live
        self._turned_away = run.reason is Reason.BLOCKED
        self._google_rules: dict[int, str | None] = {}
        self._alternates: dict[int, list[tuple[str, Node]]] = {}
        root = site.find(site.scope.root)
        #: The page at the root or, where there is none, the start page.
        self.home = site.end(root) if root and site.end(root).page else site.node(start.url)
        self.graph = Graph(site)
        finished = run.status is Status.COMPLETED and not self.blocked
        #: Every page that could be reached was asked for, and the settings left out none that could hold a link.
        self.complete = finished and not self.settings.only and not self._narrowed()
        self._segment = re.compile(self.settings.segment) if self.settings.segment else None
        self._filter = re.compile(self.settings.filter_urls) if self.settings.filter_urls else None

    def _narrowed(self) -> bool:
        if not self.settings.include and not self.settings.exclude:
            return False
        unseen = (node for node in self.site.nodes if node.wants_body and not node.answer)
        return any(self.site.scope.excludes(node.url, page=True) for node in unseen)

    def answered(self) -> Iterator[tuple[Node, Answer]]:
        return ((node, node.answer) for node in self.site.nodes if node.answer)

    @cached_property
    def refusals(self) -> tuple[int, int]:
        """How many internal URLs turned us away, and how many answered at all."""
        answers = [answer for node, answer in self.answered() if node.zone is Zone.INTERNAL]
        return sum(answer.refused for answer in answers), len(answers)

    @property
    def blocked(self) -> bool:
        refused, answered = self.refusals
        return self._turned_away or (answered >= 10 and refused > 0.2 * answered)

    @cached_property
    def names_resolve(self) -> bool:
        """Whether "no such name" can be believed: some other name did resolve."""
        reached = (node.url for node, answer in self.answered() if answer.status and (self.live or not node.own))
        return any(not urls.is_address(urls.host(url)) and not conventions.is_local(url) for url in reached)

    @property
    def starts_at_root(self) -> bool:
        """Whether `home` is the real home page, and not a start page that stands in for it."""
        root = self.site.find(self.site.scope.root)
        first = self.start.hops[0].url if self.start.hops else self.start.url
        return (root is not None and self.site.end(root) is self.home) or conventions.is_home_alias(first)

    @cached_property
    def sitemaps_loaded(self) -> bool:
        return all(file.loaded or not (file.declared or file.exists) for file in self.site.sitemaps)

    def is_wall(self, response: Response) -> bool:
        return bool(walls.challenge_header(response) or walls.wall_marker(response))

    def google_rule(self, node: Node) -> str | None:
        """The Disallow pattern that keeps Googlebot from an internal URL."""
        if node.id not in self._google_rules:
            self._google_rules[node.id] = self.site.rules(node.url).blocking_rule(node.url, GOOGLEBOT)
        return self._google_rules[node.id]

    def inlinks(self, node: Node) -> int:
        """How many other pages link to it, directly or through redirects."""
        return self.graph.inlinks[node.id] if node.id < self.graph.size else 0

    def rank(self, node: Node) -> float:
        return self.graph.ranks[node.id] if node.id < self.graph.size else 0.0

    def inbound(self, node: Node) -> list[int]:
        """The edges of the links to a URL or, failing those, of whatever else refers to it."""
        found = (self.graph.edges_to(node, kind) for kind in (Kind.LINK, Kind.REFRESH, Kind.RELATED))
        return next(filter(None, found), [])

    def not_indexable(self, node: Node) -> str | None:
        """Why search engines will not list this URL, as far as its own answer and robots.txt tell."""
        answer, page = node.answer, node.page
        if node.zone is Zone.INTERNAL and not self.settings.staging and self.google_rule(node):
            return "robots"
        if answer is None or answer.wall:
            return None
        if answer.location or (page and page.refresh and page.refresh.seconds == 0):
            return "redirect"
        if answer.noindex and answer.ok and not self.settings.staging:
            return "noindex"
        return "canonical" if page and page.canonical else None

    @cached_property
    def indexable(self) -> dict[Node, Summary]:
        pages = sorted(self.site.pages, key=lambda node: node.url)
        return {
            node: node.page
            for node in pages
            if node.answer and node.page and node.answer.status == 200 and not self.not_indexable(node)
        }

    @cached_property
    def readable(self) -> dict[Node, Summary]:
        """The indexable pages whose text is worth judging: no script's empty shell, and no error page in disguise."""
        return {node: page for node, page in self.indexable.items() if not page.is_shell and node not in self.soft_404}

    @cached_property
    def soft_404(self) -> dict[Node, str]:
        """Pages that say "not found" with status 200, and how that shows."""
        home = self.home.page
        # A site that shows its home page for any path, or leads there, has no not-found page to compare with.
        models = [
            sample.page
            for sample in self.probes.missing
            if sample.page and not (sample.wall or sample.excused or sample.page.is_shell) and sample.page.words >= 2
            if not (home and _same_text(sample.page, home))
            if sample.url == sample.asked or _says_not_found(sample.page.title)
        ]
        found = {}
        for node, page in self.indexable.items():
            if node is not self.home and not page.is_shell:
                if any(_same_text(model, page) for model in models):
                    found[node] = "same_as_missing_page"
                elif page.words < 100 and _says_not_found(page.title):
                    found[node] = "not_found_title"
        return found

    @cached_property
    def comparable(self) -> dict[Node, Summary]:
        """The pages that may be called duplicates."""
        return {node: page for node, page in self.readable.items() if not self.is_generated(node)}

    def is_generated(self, node: Node) -> bool:
        return self._filter is not None and bool(
            self._filter.search(node.url) or self._filter.search(urls.readable(node.url))
        )

    def scope_of(self, node: Node) -> tuple[str, str]:
        """The page's locale and its city or region. Duplicates count only within one."""
        found = self._segment and (self._segment.search(urls.readable(node.url)) or self._segment.search(node.url))
        return node.page.lang if node.page else "", (found and found[1]) or ""

    def alternates(self, node: Node) -> list[tuple[str, Node]]:
        """The page's hreflang annotations, from its markup, its headers and the sitemaps together."""
        listing = self.site.listings.get(node.id)
        if not (merged := (node.page.alternates if node.page else []) + (listing.alternates if listing else [])):
            return []
        if node.id not in self._alternates:
            self._alternates[node.id] = list(dict.fromkeys((code.lower(), self.site.node(url)) for code, url in merged))
        return self._alternates[node.id]

    def rivalries(self, alike: list[Node]) -> Iterator[tuple[Node, list[str], int]]:
        """Of pages that are alike, each that competes with others: some of their URLs, and the size of its group.

        Pages of different scopes do not compete, and neither do a page and its hreflang alternates.
        """
        scopes: dict[tuple[str, str], list[Node]] = {}
        for node in alike:
            scopes.setdefault(self.scope_of(node), []).append(node)
        for group in scopes.values():
            for node in group:
                versions = {node, *(target for _, target in self.alternates(node))}
                if others := list(islice((other.url for other in group if other not in versions), _MOST_RIVALS)):
                    yield node, others, len(group)

    @cached_property
    def wanted_chains(self) -> list[Chain]:
        """The redirects of our own URLs that something links to or lists."""
        linked = {chain.nodes[0] for chain in self.linked}
        starts = (node for node, answer in self.answered() if answer.location and node.own)
        listed = self.site.listings
        return [self.site.chain(node) for node in starts if node in linked or node.id in listed]

    @cached_property
    def linked(self) -> list[Chain]:
        """Where each link leads, for the URLs that are not simply fine. A URL in `--list` counts as linked."""
        nodes = dict.fromkeys(self.graph.targets_of(Kind.LINK))
        nodes.update((node, None) for node in self.site.nodes if node.roles & LISTED and not node.redirects)
        unusual = (node for node in nodes if node.answer and (node.answer.failure or not node.answer.ok))
        return [self.site.chain(node) for node in unusual]

    def is_dead(self, node: Node) -> bool:
        """Whether this URL's answer proves that nothing is there. Another site gets the benefit of every doubt."""
        if (answer := node.answer) is None:
            return False
        if node.own:
            return answer.client_error
        return answer.gone or (answer.no_such_host and self.names_resolve)

    def is_failing(self, node: Node) -> bool:
        """Dead, or one of our own URLs with a confirmed server error."""
        return self.is_dead(node) or (node.own and node.answer is not None and node.answer.server_error)

    @cached_property
    def depths(self) -> dict[int, int]:
        return self.graph.depths(self.home)


def _same_text(left: Summary, right: Summary) -> bool:
    if left.text_hash == right.text_hash:
        return True
    # An error page often repeats the path that was asked for. A page that is mostly template needs its title too.
    return left.title == right.title and similarity(left.sketch, right.sketch) >= 0.8


def _says_not_found(title: str) -> bool:
    parts = _TITLE_PARTS.split(fold(title[:200]))
    says = [len(part) < 50 and bool(re.search(r"\w", part) and _NOT_FOUND.fullmatch(part)) for part in parts]
    words = " ".join(part for part, said in zip(parts, says, strict=True) if said)
    # "404: how to fix it" is an article; "404 | Shop" is not, and neither is "Error: not found | Shop".
    return bool(re.search(r"404|found|exist|trouv|найден|gefunden|encontrada", words)) and all(
        said or len(part.split()) <= 3 for part, said in zip(parts, says, strict=True)
    )
