"""The crawl: request what the frontier gives, record each answer, and ask again where one answer is not enough."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial

from linkproof.audit.answers import answer_of, is_page
from linkproof.audit.frontier import Frontier
from linkproof.audit.journal import Log
from linkproof.audit.parsers import Parsers
from linkproof.audit.records import Answer, Visit, decode_visit, encode
from linkproof.audit.report import Reason
from linkproof.audit.revisits import Revisits
from linkproof.audit.scope import Zone
from linkproof.audit.site import AS_IMAGE, AS_PAGE, Node, Site
from linkproof.audit.source import Source
from linkproof.net import Failure, Hop, Read, Request, Response

ACCEPT_IMAGE = "image/avif,image/webp,image/*,*/*;q=0.8"

_MOST_EXTERNAL = 2000
_SILENCES_TO_DOUBT = 20
_FAILURES_TO_BELIEVE = 10


class Crawl:
    def __init__(
        self, site: Site, source: Source, frontier: Frontier, log: Log, start: Response, revisits: Revisits
    ) -> None:
        self._revisits = revisits
        self._site, self._source, self._frontier, self._log = site, source, frontier, log
        self._start, self._private = start.url, start.private
        self._settings = site.settings
        self.parsers = Parsers(site.settings, self._take_record)
        #: Why it ended before its end.
        self.halted: Reason | None = None
        self.stopped = False
        self.answered = self.external = 0
        self._own = self._pages_asked = self._external = 0
        self._doubtful: deque[Node] = deque()
        self._asked_again: set[int] = set()
        self._failed_again = self._silences = 0
        self._checking_site = False
        self._limit = self._settings.max_pages_per_run

    def replay(self, pages_before: int | None) -> None:
        """Go on from the journal. Whatever it could not settle is asked for again."""
        for record in self._log.replay():
            visit = decode_visit(record)
            if visit.answer.page:
                self._frontier.traps.admit(visit.url, 0)
            self._frontier.has_robots(self._apply(visit))
        self._limit += len(self._site.pages) if pages_before is None else min(pages_before, len(self._site.pages))
        for node in self._site.nodes:
            if node.own and node.answer and not node.answer.conclusive and not node.page:
                node.answer = None
                self._frontier.add(node)

    def take_start(self, response: Response) -> None:
        node = self._site.node(response.url)
        if node.wants_body and not node.page and response.ok:
            node.busy = True
            self._take_answer(response, read=True, again=True)

    def run(self, stop: Callable[[], bool], tick: Callable[[], None]) -> None:
        while not self.halted:
            if stop():
                self.stopped = True
                break
            self._feed()
            if not self._busy() and not self._find_doubts():
                break
            self._source.poll(self.parsers.workers.descriptors())
            self.parsers.workers.collect()
            self._log.tick()
            tick()
        self.parsers.workers.collect()
        self._log.flush()

    def _busy(self) -> bool:
        asking = self._own or self._external or self._doubtful or self._checking_site
        return bool(asking or self.parsers.workers.pending or self._frontier.waiting_for_robots)

    def _has_room(self) -> bool:
        """Whether one more page cannot pass the limit, even if everything on its way turns out to be one."""
        return len(self._site.pages) + self._pages_asked + self.parsers.workers.pending < self._limit

    def _feed(self) -> None:
        # More than the limit waits in the client, which fills a place the moment that it is free.
        most = 2 * self._settings.max_concurrent_jobs
        # One at a time shows whether our own load caused the errors, until they have proved real.
        gently = 1 if self._failed_again < _FAILURES_TO_BELIEVE else most
        while self._doubtful and not self._checking_site:
            node = self._doubtful[0]
            if self._own >= (gently if node.answer and node.answer.status and node.answer.status >= 500 else most):
                break
            self._ask(self._doubtful.popleft(), again=True)
        while self._own < most and (own := self._frontier.next_own(pages=self._has_room())):
            self._ask(own)
        while self._external < _MOST_EXTERNAL and (external := self._frontier.next_external()):
            self._ask_external(external)

    def _ask(self, node: Node, *, again: bool = False) -> None:
        read = node.wants_body and self._has_room()
        claimed = [node]
        request = Request(
            node.url,
            Read.HTML if read else Read.NOTHING,
            self._private,
            accept=_accept(node),
            follow=partial(self._may_follow, claimed, again),
            conditions=self._revisits.conditions(node.url) if read else (),
            error_page=again,
        )
        node.busy = True
        self._own += 1
        self._pages_asked += read
        on_answer = partial(self._on_own, claimed, request, again)
        if read and (sample := self._revisits.samples.pop(node.url, None)):
            on_answer(sample)
        else:
            self._source.get(request).then(on_answer)

    def _may_follow(self, claimed: list[Node], again: bool, url: str) -> bool:
        """Follow within the chain, which keeps its cookies, unless the target's answer is known or on its way."""
        first, target = claimed[0], self._site.node(url)
        if target in claimed:
            return True
        if not target.own or (target.answer and target.answer.ok):
            return False
        if not again and (target.busy or target.zone is not first.zone):
            return False
        # It is wanted only once the hop is recorded: a cookie's round trip must leave nothing behind to request.
        roles, target.roles = target.roles, target.roles or first.roles
        permitted = self._frontier.permits(target)
        target.roles = roles
        if not permitted:
            return False
        target.busy = True
        claimed.append(target)
        return True

    def _on_own(self, claimed: list[Node], request: Request, again: bool, response: Response) -> None:
        read = request.read is Read.HTML
        self._own -= 1
        self._pages_asked -= read
        if response.failure is Failure.RATE_LIMITED:  # never sent: the site wants no more of us for now
            self.halted = Reason.BLOCKED
        elif response.status == 304 and request.conditions and not response.hops:
            if record := self._revisits.record(response):
                self._take_record(record)
            else:
                self._ask(claimed[0], again=again)
        else:
            for hop, location in _without_bounces(response):
                self._record(Visit(hop.url, Answer(hop.status, location=location)))
            self._take_answer(response, read=read, again=again)
        for node in claimed:
            if node.url != response.url or self.halted:
                node.busy = False
                self._frontier.add(node)
        if again:
            self._failed_again = 0 if response.ok else self._failed_again + 1
        self._silences = self._silences + 1 if response.status is None else 0
        if self._silences >= _SILENCES_TO_DOUBT:
            self._check_site()

    def _take_answer(self, response: Response, *, read: bool, again: bool) -> None:
        answer = answer_of(response, read=read)
        node = self._site.node(response.url)
        if read and node.zone is Zone.INTERNAL and is_page(response, answer):
            self.parsers.submit(response, self._frontier.backlog)
            return
        failed = answer.silent or (answer.status or 0) // 100 == 5 or answer.failure is Failure.TLS_ERROR
        # A redirect that we left for another request to finish may be half of a cookie's round trip.
        answer.tentative = not again and (
            (failed and not answer.wall) or (not answer.failure and bool(answer.location))
        )
        self._record(Visit(response.url, answer))

    def _ask_external(self, node: Node) -> None:
        def may_follow(url: str) -> bool:
            scope = self._site.scope
            return not scope.owns(url) and not scope.skip(url, Zone.EXTERNAL, page=False)

        seconds = self._settings.external_timeout
        request = Request(
            node.url, Read.NOTHING, self._private, seconds, seconds, accept=_accept(node), follow=may_follow
        )
        node.busy = True
        self._external += 1
        self._source.get(request).then(partial(self._on_external, node))

    def _on_external(self, node: Node, response: Response) -> None:
        self._external -= 1
        self.external += 1
        answer = answer_of(response, read=False)
        if answer.failure:
            answer.location = None
        self._record(Visit(node.url, answer))

    def _record(self, visit: Visit) -> None:
        self._log.add(encode(visit))
        self._apply(visit)

    def _take_record(self, record: bytes) -> None:
        self._log.add(record)
        self._apply(decode_visit(record))

    def _apply(self, visit: Visit) -> Node:
        self.answered += self._site.node(visit.url).answer is None
        node = self._site.apply(visit)
        if visit.answer.page:
            self._frontier.traps.saw(node.url, visit.answer.page)
        elif node.unvisited:
            self._frontier.add(node)
        return node

    def _find_doubts(self) -> bool:
        """Queue the answers that must repeat before they count. The site is quiet by now."""
        for node in self._site.nodes:
            if (answer := node.answer) and answer.tentative and node.id not in self._asked_again:
                target = self._site.node(answer.location) if answer.location else None
                if target is None or (target.own and target.answer and not target.answer.ok):
                    self._asked_again.add(node.id)
                    self._doubtful.append(node)
        if any(node.answer and node.answer.status is None for node in self._doubtful):
            self._check_site()
        return bool(self._doubtful)

    def _check_site(self) -> None:
        """Silence blames a page only while the start URL still answers."""

        def on_answer(response: Response) -> None:
            self._checking_site, self._silences = False, 0
            if response.status is None:
                self.halted = Reason.WENT_DOWN

        if not self._checking_site:
            self._checking_site = True
            self._source.get(Request(self._start, Read.NOTHING, self._private, follow=lambda url: False)).then(
                on_answer
            )


def _accept(node: Node) -> str | None:
    return None if node.roles & AS_PAGE else ACCEPT_IMAGE if node.roles & AS_IMAGE else "*/*"


def _without_bounces(response: Response) -> Iterator[tuple[Hop, str]]:
    """Each hop with its target. A round trip that came back with a cookie is no redirect of that URL."""
    addresses = [*(hop.url for hop in response.hops), response.url]
    at = 0
    while at < len(response.hops):
        last = len(addresses) - 1 - addresses[::-1].index(addresses[at])
        if last == at or response.failure is Failure.REDIRECT_LOOP:
            yield response.hops[at], addresses[at + 1]
            last = at + 1
        at = last
