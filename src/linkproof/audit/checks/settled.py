"""When an issue that a run did not find again counts as fixed. One that the run did not look at again never does."""

from linkproof import urls
from linkproof.audit.issues import Issue
from linkproof.audit.site import Node
from linkproof.audit.survey import Survey


def _known(survey: Survey, node: Node | None) -> bool:
    """The URL and all its redirects gave answers that say what is there."""
    if node is None:
        return False
    chain = survey.site.chain(node)
    return all(step.answer and step.answer.conclusive and not step.unvisited for step in chain.nodes)


def _known_or_dropped(survey: Survey, url: str) -> bool:
    node = survey.site.find(url)
    return node is None or _known(survey, node)


def url_seen(survey: Survey, issue: Issue) -> bool:
    """The issue's URL was read again."""
    node = survey.site.find(issue.url)
    return bool(node and node.answer and node.answer.conclusive and not node.unvisited)


def target_seen(survey: Survey, issue: Issue) -> bool:
    """The URL was read again, and so was the other one that the evidence names, if anything still refers to it."""
    return url_seen(survey, issue) and _known_or_dropped(survey, issue.details.get("target") or "")


def sources_seen(survey: Survey, issue: Issue) -> bool:
    """Every page that referred to the URL, or shared the issue, was read again."""
    if issue.sources_total > len(issue.sources) and not survey.complete:
        return False
    return all(url_seen(survey, Issue(issue.type, issue.severity, source.url)) for source in issue.sources)


def link_seen(survey: Survey, issue: Issue) -> bool:
    """The URL answers now, or the pages that referred to it no longer do."""
    node = survey.site.find(issue.url)
    if _known(survey, node):
        return True
    return node is None and bool(issue.sources) and sources_seen(survey, issue)


def links_seen(survey: Survey, issue: Issue) -> bool:
    """For a fault of the links themselves: they were read again, and so was their target if it is still linked."""
    return sources_seen(survey, issue) and _known_or_dropped(survey, issue.url)


def site_seen(survey: Survey, issue: Issue) -> bool:
    """For a finding that depends on other pages: the crawl reached its end, and those pages answered."""
    others = [*issue.details.get("others", ()), *(source.url for source in issue.sources)]
    return survey.complete and target_seen(survey, issue) and all(_known_or_dropped(survey, url) for url in others)


def crawl_finished(survey: Survey, issue: Issue) -> bool:
    return survey.complete


def robots_read(survey: Survey, issue: Issue) -> bool:
    file = survey.site.robots.get(urls.origin(issue.url))
    status = file.response.status if file else None
    return status is not None and status < 500 and status != 429


def sitemaps_read(survey: Survey, issue: Issue) -> bool:
    """robots.txt and each sitemap gave a real answer."""
    files = survey.site.sitemaps
    answered = all(not file.refused and not file.failure and (file.status or 500) < 500 for file in files)
    return bool(files) and answered and robots_read(survey, Issue(issue.type, issue.severity, survey.site.scope.root))


def listing_seen(survey: Survey, issue: Issue) -> bool:
    """The sitemaps were read, and the URL has left them or was read too."""
    node = survey.site.find(issue.url)
    unlisted = node is None or node.id not in survey.site.listings
    loaded = all(file.loaded or not file.declared for file in survey.site.sitemaps)
    return sitemaps_read(survey, issue) and loaded and (unlisted or url_seen(survey, issue))
