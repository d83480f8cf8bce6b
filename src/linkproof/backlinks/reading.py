"""One page that has arrived, for one row. It is the same in this process and in a worker."""

from copy import copy

from linkproof.backlinks import access, judge
from linkproof.backlinks.access import Obstacle
from linkproof.backlinks.judge import Match
from linkproof.backlinks.near_misses import Errands, Search
from linkproof.backlinks.results import Capture, Result
from linkproof.backlinks.wanted import Wanted
from linkproof.page.mentions import Mentions

_MOST_MATCHES = 100


async def read(
    errands: Errands, blank: Result, page: Mentions | Obstacle | None, wanted: Wanted, captures: list[Capture]
) -> Result:
    """A filled copy of `blank`. The other responses that its reasons rest on are added to `captures`."""
    result = copy(blank)
    if obstacle := await _judge(errands, result, page, wanted, captures) if isinstance(page, Mentions) else page:
        result.error = obstacle.error
        result.add(obstacle.reason, obstacle.quote)
    return result


async def _judge(
    errands: Errands, result: Result, page: Mentions, wanted: Wanted, captures: list[Capture]
) -> Obstacle | None:
    """Fill in the result, or say what stands in the way of a verdict."""
    spots = [spot for spot in page.to_host(wanted.target.key.host) if wanted.target.matches(spot.url)]
    matches = [Match(page.describe(spot), spot.url) for spot in spots[:_MOST_MATCHES]]
    if all(any(judge.faults(match.link, wanted)) for match in matches):
        search = Search(errands, page, wanted, captures)
        matches += await search.own_redirects()
        if not matches:
            if not (doubt := access.doubt(page)):
                await search.explain_absence(result)
            return doubt
        link = judge.best(matches, wanted).link
        if page.document.response.failure and link.is_last and not wanted.accepts(link.anchor):
            return access.doubt(page)  # the cut went through the anchor
    judge.judge_link(result, matches, wanted)
    result.total_matching_links += len(spots[_MOST_MATCHES:])
    judge.judge_page(result, page, wanted)
    return None
