"""The check of one delivered page, for every row that names it."""

import pickle
import re
from collections.abc import Callable, Sequence
from copy import copy
from typing import NamedTuple

from msgspec.structs import replace

from linkproof import urls
from linkproof.backlinks import access, judge
from linkproof.backlinks.interception import Hearsay, hearsay
from linkproof.backlinks.judge import Match
from linkproof.backlinks.near_misses import Search
from linkproof.backlinks.results import Capture, Reason, Result, Verdict
from linkproof.backlinks.visits import Visitor, over_http, rules_of
from linkproof.backlinks.wanted import Wanted
from linkproof.net import Future, Read, Request, Response
from linkproof.page.directives import refresh
from linkproof.page.document import Document
from linkproof.page.mentions import Mentions
from linkproof.workers import Workers

_AFTER_URL = re.compile(r"[,;|]?\s.*|[.,;:!)]+$", re.DOTALL)
_MOST_MATCHES = 100


class Findings(NamedTuple):
    #: One for each row.
    results: list[Result]
    #: The responses behind them, if they are to be kept.
    captures: list[Capture]
    #: If no link was seen, the answers that someone else than the site may have given.
    heard: Sequence[Hearsay] = ()

    @property
    def first(self) -> Result:
        return self.results[0]

    @property
    def score(self) -> int:
        """2 if the link was seen, 1 if the server answered at all."""
        return 2 if any(result.link_found for result in self.results) else int(self.first.http_status is not None)


async def inspect(visitor: Visitor, source: str, rows: Sequence[Wanted]) -> Findings:
    found = await _under_either_scheme(visitor, source, rows)
    # A space or a final dot may belong to the URL, or to the sentence that it was pasted from.
    if found.first.is_lost and found.score < 2 and (shorter := _AFTER_URL.sub("", source)) != source:
        other = await _under_either_scheme(visitor, shorter, rows)
        if other.score == 2 or (found.first.error and other.first.verdict is Verdict.UNVERIFIED):
            return other._replace(results=[replace(result, source_url=source) for result in other.results])
    return found


async def _under_either_scheme(visitor: Visitor, source: str, rows: Sequence[Wanted]) -> Findings:
    if (url := urls.typed(source)) is None:
        invalid = Result(source, error=Reason.INVALID_URL)
        invalid.add(Reason.INVALID_URL)
        return Findings([copy(invalid) for _row in rows], [])
    secure = await _inspect(visitor, source, url, rows)
    if urls.has_scheme(source) or secure.score > 1 or secure.first.error == Reason.DNS_ERROR:
        return secure
    # A site without HTTPS may still answer on that port, with its hosting company's page or a 404.
    plain = await _inspect(visitor, source, over_http(url), rows)
    return plain if plain.score > secure.score else secure


async def _inspect(visitor: Visitor, source: str, url: str, rows: Sequence[Wanted]) -> Findings:
    found, response = await _read(visitor, Result(source, requested_url=url), url, rows)
    if found.score == 2:
        robots = await visitor.robots(response)
        for result in found.results:
            if result.link_found:
                judge.judge_robots(result, response.url, rules_of(robots))
        if visitor.settings.confirm and any(Reason.ROBOTS_BLOCKED in result.reasons for result in found.results):
            found.captures.append(Capture.of(robots))
    return found


async def _read(visitor: Visitor, blank: Result, url: str, rows: Sequence[Wanted]) -> tuple[Findings, Response]:
    """The page's body and tree end with this call, so that they do not wait in memory for robots.txt."""
    settings = visitor.settings
    request = Request(url, Read.ALL if settings.confirm else Read.HTML, settings.allow_private, cookies=())
    response = await visitor.get(request)
    if not settings.confirm and (results := await _in_a_worker(visitor.workers, response, blank, rows)):
        return Findings(results, []), replace(response, body=b"")
    response, obstacle, document = await visitor.open(request, response)
    captures = [Capture.of(response)] if settings.confirm else []
    judge.record_response(blank, response)
    page = Mentions(document) if document else None
    judged: dict[int, Result] = {}
    for wanted in rows:
        if id(wanted) not in judged:
            judged[id(wanted)] = await _result(visitor, blank, page or obstacle, wanted, captures)
    if page and (renderer := visitor.renderer):
        from linkproof.backlinks import second_look

        due = {id(wanted): wanted for wanted in rows if second_look.is_due(judged[id(wanted)], response)}
        if due:
            seen = second_look.Rendered(await renderer.render(response, styles=True))
            captures += seen.captures() if settings.confirm else []
            for key, wanted in due.items():
                again = await _result(visitor, blank, seen, wanted, captures)
                judged[key] = second_look.conclude(judged[key], again, page, seen.document.response, wanted)
    found = Findings([copy(judged[id(wanted)]) for wanted in rows], captures)
    if found.score < 2:
        found = found._replace(heard=hearsay(response, page))
    return found, replace(response, body=b"")


async def _result(
    visitor: Visitor, blank: Result, page: Mentions | access.Obstacle | None, wanted: Wanted, captures: list[Capture]
) -> Result:
    result = copy(blank)
    if obstacle := await _judge(visitor, result, page, wanted, captures) if isinstance(page, Mentions) else page:
        result.error = obstacle.error
        result.add(obstacle.reason, obstacle.quote)
    return result


async def _judge(
    visitor: Visitor, result: Result, page: Mentions, wanted: Wanted, captures: list[Capture]
) -> access.Obstacle | None:
    """Fill in the result, or say what stands in the way of a verdict."""
    matches, more = _direct_matches(page, wanted)
    if _all_faulty(matches, wanted):
        search = Search(visitor, page, wanted, captures)
        matches += await search.own_redirects()
        if not matches:
            if not (doubt := access.doubt(page)):
                await search.explain_absence(result)
            return doubt
        link = judge.best(matches, wanted).link
        if page.document.response.failure and link.is_last and not wanted.accepts(link.anchor):
            return access.doubt(page)  # the cut went through the anchor
    _conclude(result, page, wanted, matches, more)
    return None


def _direct_matches(page: Mentions, wanted: Wanted) -> tuple[list[Match], int]:
    """The links to the target, and how many more there are than are worth describing."""
    target = wanted.target
    spots = [spot for spot in page.to_host(target.key.host) if target.matches(spot.url)]
    return [Match(page.describe(spot), spot.url) for spot in spots[:_MOST_MATCHES]], len(spots[_MOST_MATCHES:])


def _all_faulty(matches: list[Match], wanted: Wanted) -> bool:
    return all(any(judge.faults(match.link, wanted)) for match in matches)


def _conclude(result: Result, page: Mentions, wanted: Wanted, matches: list[Match], more: int) -> None:
    judge.judge_link(result, matches, wanted)
    result.total_matching_links += more
    judge.judge_page(result, page, wanted)


async def _in_a_worker(workers: Workers, response: Response, blank: Result, rows: Sequence[Wanted]) -> list[Result]:
    """The rows' results if a worker is free and the page needs no further request, which only we can send."""
    if not workers.have_room() or len(rows) > 1 or access.obstacle(response):
        return []
    if rows[0].target.key.host.encode() not in response.body:  # it would come back, and be parsed twice
        return []
    answer: Future[bytes | None] = Future()
    workers.send(pickle.dumps((response, blank, rows[0])), answer.settle)
    return [pickle.loads(data)] if (data := await answer) else []


def plain_judge(_argument: bytes) -> Callable[[bytes], bytes]:
    """A worker's job: the result for a page that holds a good link, and nothing for any other."""

    def work(task: bytes) -> bytes:
        response, result, wanted = pickle.loads(task)  # from our own parent process
        page = Mentions(Document(response))
        matches, more = _direct_matches(page, wanted)
        if _all_faulty(matches, wanted) or refresh(page.document):
            return b""
        judge.record_response(result, response)
        _conclude(result, page, wanted, matches, more)
        return pickle.dumps(result)

    return work
