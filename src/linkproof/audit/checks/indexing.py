"""What keeps search engines out: robots.txt and robots rules."""

import re
from collections.abc import Iterator

from linkproof.audit.checks import settled
from linkproof.audit.checks.registry import MOST_EXAMPLES, Finding, Pages, page_check, site_check
from linkproof.audit.issues import Evidence, Issue, Severity
from linkproof.audit.records import Kind
from linkproof.audit.scope import Zone
from linkproof.audit.settings import Settings
from linkproof.audit.site import Node
from linkproof.audit.survey import Survey
from linkproof.net import Failure
from linkproof.net.robots import GOOGLEBOT, MAX_BYTES
from linkproof.page.directives import first_with
from linkproof.page.facts import Page

_FIELD = re.compile(r"\s*(user[- ]?agent|allow|disallow|noindex)\s*:", re.IGNORECASE)
_HTML = re.compile(r"\s*<(?:!doctype|html|head|body|!--)", re.IGNORECASE)
_NO_ANSWER = (Failure.TIMEOUT, Failure.DNS_ERROR, Failure.CONNECTION_ERROR, Failure.TRUNCATED, Failure.TLS_ERROR)


def _site_rule(survey: Survey) -> str | None:
    root = survey.site.scope.root
    return survey.site.rules(root).blocking_rule(root, GOOGLEBOT)


@site_check(Severity.CRITICAL, settled=settled.robots_read)
def robots_blocks_site(survey: Survey) -> Iterator[Finding]:
    """robots.txt keeps Googlebot from the home page.

    Why: Google stops reading the site, and its pages fade from the results.
    Fix: Remove the Disallow rule. If this is a staging copy, audit it with --staging.
    """
    if not survey.settings.staging and (rule := _site_rule(survey)):
        yield Finding(f"{survey.site.origin}/robots.txt", {"rule": rule})


@site_check(Severity.CRITICAL, settled=settled.robots_read)
def robots_unreachable(survey: Survey) -> Iterator[Finding]:
    """robots.txt answers with a server error, or not at all.

    Why: Google pauses crawling the whole site while it cannot read that file.
    Fix: Serve the file with status 200, or answer 404 if there are no rules.
    """
    for origin, (response, _rules) in survey.site.robots.items():
        failed = response.status == 429 or 500 <= (response.status or 0) < 600 or response.failure in _NO_ANSWER
        # A subdomain that is down altogether has its own issue.
        up = origin == survey.site.origin or any(node.url.startswith(f"{origin}/") for node in survey.site.pages)
        if failed and up and not survey.is_wall(response):
            error = {"error": response.failure.value} if response.failure else {}
            yield Finding(f"{origin}/robots.txt", {"status": response.status, **error})


@site_check(Severity.MEDIUM, identity=("problem",), settled=settled.robots_read)
def robots_invalid(survey: Survey) -> Iterator[Finding]:
    """robots.txt is not read the way that it was meant.

    Why: Google ignores everything past 500 KiB, an HTML page, rules before the first User-agent, and noindex lines.
    Fix: Serve a short text file in which every rule follows a User-agent line.
    """
    for origin, (response, rules) in survey.site.robots.items():
        if response.ok and not survey.is_wall(response):
            for details in _robots_problems(rules.text, len(response.body)):
                yield Finding(f"{origin}/robots.txt", details)


def _robots_problems(text: str, size: int) -> Iterator[Evidence]:
    if _HTML.match(text):
        yield {"problem": "html"}
        return
    if size > MAX_BYTES:
        yield {"problem": "too_large"}
    grouped = False
    for number, line in enumerate(text.splitlines(), 1):
        field = found[1].lower() if (found := _FIELD.match(line)) else ""
        grouped = grouped or field.startswith("user")
        if field == "noindex" or (field and not grouped):
            problem = "noindex_line" if field == "noindex" else "rule_outside_group"
            yield {"problem": problem, "line": number, "text": line[:200]}


def _rule_settled(survey: Survey, issue: Issue) -> bool:
    return survey.complete and settled.robots_read(survey, issue)


@site_check(Severity.LOW, identity=("rule",), by_url=False, cause=("rule",), settled=_rule_settled)
def robots_blocks_linked_page(survey: Survey) -> Iterator[Finding]:
    """A rule in robots.txt keeps Googlebot from pages that the site links to.

    Why: It is usually deliberate, but such pages cannot rank on their content.
    Fix: Check that the rule covers only what it should.
    """
    if survey.settings.staging:
        return
    by_rule: dict[str, list[Node]] = {}
    for node in survey.graph.targets_of(Kind.LINK):
        if node.zone is Zone.INTERNAL and (rule := survey.google_rule(node)):
            by_rule.setdefault(rule, []).append(node)
    by_rule.pop(_site_rule(survey) or "", None)
    for rule, nodes in by_rule.items():
        nodes.sort(key=lambda node: node.url)
        details = {"rule": rule, "count": len(nodes), "examples": [node.url for node in nodes[:MOST_EXAMPLES]]}
        yield Finding(nodes[0].url, details, edges=survey.graph.edges_to(nodes[0], Kind.LINK))


def _resource_settled(survey: Survey, issue: Issue) -> bool:
    return settled.robots_read(survey, issue) and settled.sources_seen(survey, issue)


@site_check(Severity.HIGH, cause=("rule",), settled=_resource_settled)
def robots_blocks_resource(survey: Survey) -> Iterator[Finding]:
    """robots.txt keeps Googlebot from a stylesheet or script that an indexable page needs.

    Why: Google then renders the page without it, and may see it broken or empty.
    Fix: Allow the file in robots.txt.
    """
    for node in () if survey.settings.staging else survey.graph.targets_of(Kind.ASSET):
        if node.zone is Zone.INTERNAL and not _TRACKER.search(node.url) and (rule := survey.google_rule(node)):
            edges = survey.graph.edges_to(node, Kind.ASSET)
            pages = zip(edges, survey.graph.sources_of(edges), strict=True)
            if edges := [edge for edge, page in pages if page in survey.indexable]:
                yield Finding(node.url, {"rule": rule}, edges=edges)


_TRACKER = re.compile(
    r"/cdn-cgi/|[/._-](?:analytics|matomo|piwik|gtag|gtm|metrika|pixel|track(?:er|ing)?|stats|counter|beacon|ads)\b",
    re.IGNORECASE,
)


@site_check(Severity.CRITICAL)
def noindex_sitewide(survey: Survey) -> Iterator[Finding]:
    """The home page, or nearly every page, is marked noindex.

    Why: The site is being removed from search results. It is often a staging setting that went live.
    Fix: Remove the robots meta tag or the X-Robots-Tag header. If this is a staging copy, audit it with --staging.
    """
    pages = survey.site.pages
    hidden = [node for node in pages if node.answer and node.answer.noindex]
    most = len(pages) >= 10 and len(hidden) > 0.8 * len(pages) and not survey.settings.only
    # A home page that only forwards to a language is meant to stay out.
    home = survey.home in hidden and survey.home.page is not None and not survey.home.page.refresh
    if not survey.settings.staging and (most or (home and survey.starts_at_root)):
        yield Finding(survey.home.url, {"count": len(hidden), "pages": len(pages)}, sharing=hidden)


@page_check(Severity.LOW, Pages.ALL, trait=True)
def page_noindex(page: Page, settings: Settings) -> Evidence | None:
    """A page is marked noindex.

    Why: It is left out of search results, which is a loss unless it is meant.
    Fix: Remove the rule if the page should be found.
    """
    rule = None if settings.staging or page.refresh else first_with("noindex", page.robots)
    return {"rule": rule.source, "line": rule.line} if rule else None


def _indexable_again(survey: Survey, issue: Issue) -> bool:
    return survey.site.find(issue.url) in survey.indexable


@site_check(Severity.HIGH, cause=("reason",), settled=_indexable_again)
def page_became_non_indexable(survey: Survey) -> Iterator[Finding]:
    """A page was indexable in the last run, and is not any more.

    Why: It will drop out of search results, and such changes are often accidents.
    Fix: Undo the change if it was not meant.
    """
    for url, before in survey.previous.pages.items():
        node = survey.site.find(url) if before.indexable else None
        # A page that was deleted or moved is an intended removal, and any link that is left to it has its own issue.
        if node and node.page and node not in survey.indexable and (reason := survey.not_indexable(node)):
            yield Finding(url, {"reason": reason})


@site_check(Severity.MEDIUM, settled=settled.url_seen)
def noindex_hidden_by_robots(survey: Survey) -> Iterator[Finding]:
    """A page is marked noindex, but robots.txt keeps Googlebot from seeing that.

    Why: The URL can stay in search results, with no description.
    Fix: Allow the page in robots.txt, so that the noindex is read.
    """
    for node in () if survey.settings.staging else survey.site.pages:
        if node.answer and node.answer.noindex and (rule := survey.google_rule(node)):
            yield Finding(node.url, {"rule": rule})


@page_check(Severity.MEDIUM, Pages.ALL)
def robots_directives_conflict(page: Page, settings: Settings) -> Evidence | None:
    """A page says both index and noindex.

    Why: The stricter rule wins, so the page stays out of search results.
    Fix: Keep the one rule that is meant. Two plugins, or a header and a meta tag, often disagree.
    """
    for bot in {rule.bot for rule in page.robots} if not settings.staging else ():
        rules = [rule for rule in page.robots if rule.bot == bot]
        if (index := first_with("index", rules)) and (noindex := first_with("noindex", rules)):
            return {"rules": list(dict.fromkeys([index.source, noindex.source])), "line": noindex.line}
    return None


@page_check(Severity.MEDIUM, trait=True)
def page_nofollow(page: Page, settings: Settings) -> Evidence | None:
    """An indexable page tells search engines to follow none of its links.

    Why: The pages that it links to, the site's own included, get nothing from it.
    Fix: Remove the page-level nofollow, and mark single untrusted links instead.
    """
    rule = None if settings.staging or _USER_CONTENT.search(page.url) else first_with("nofollow", page.robots)
    return {"rule": rule.source, "line": rule.line} if rule else None


_USER_CONTENT = re.compile(r"(?<!/)/(?:forums?|comments?|guestbook|users?|profiles?|members?|threads?)(?:[/.?]|$)")
