"""What the look of a URL says about it. Every such guess is in this file."""

import re
from collections.abc import Iterable
from urllib.parse import unquote_to_bytes

from linkproof import urls
from linkproof.audit.settings import Settings
from linkproof.net.addresses import is_localhost, is_public

_VERBS = (
    r"(?:log|sign)[-_]?(?:out|off)|d(?:e|%C3%A9)connexion|d(?:e|%C3%A9)sinscription|unsubscribe"
    r"|add[-_]?(?:to|2)[-_]?(?:cart|basket|bag|wishlist|compare)|remove[-_]item|delete|destroy|supprimer"
)
_ACTS = re.compile(
    # A whole path segment only: /blog/how-to-delete-a-file and /sql-delete.html are articles.
    rf"^[^?]*/(?:{_VERBS}|(?:cart|basket|wishlist)/(?:add|remove|clear|change))(?:\.(?:php|aspx?|do|js))?(?:[/?;]|$)"
    rf"|[?&](?:{_VERBS}|remove|_wpnonce|sessid)(?:=|&|$)"
    rf"|[?&](?:action|act|do|op|task|cmd|mode|route)=[^&]*(?:{_VERBS}|remove|trash|buy)(?![a-z])",
    re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(
    r"/page[-_/]?(?P<path>\d{1,6})(?:/|\.html?)?(?=\?|$)|[?&](?:page|paged|pg|page_?num|pagen_\d+)=(?P<query>\d{1,6})(?=&|$)",
    re.IGNORECASE,
)
_ACCOUNT = re.compile(
    r"(?:^|[/=_-])(?:log-?in|sign[-_]?(?:in|up)|register|(?:my-?)?account|auth|sso|oauth2?|password|cart|basket|checkout"
    r"|wishlist|admin|connexion|panier|compte|personal)(?:[/.?&]|$)",
    re.IGNORECASE,
)
_ARCHIVE = re.compile(
    r"/(?:tags?|author|search|archives?)(?:[/?]|$)|/\d{4}(?:/\d\d){0,2}/?$|[?&](?:tag|s|q)=", re.IGNORECASE
)
_EMBED = re.compile(r"/(?:embeds?|widgets?|iframe)(?:[/.]|$)", re.IGNORECASE)
_OPTION = re.compile(r"variant|variation(?:_id)?|colou?r|size|attribute_.*", re.IGNORECASE)
_OUTBOUND = re.compile(r"/(?:go|goto|out|away|recommends?|refer|aff|redirect|visit|click)(?:[/.?]|$)", re.IGNORECASE)
_CHOOSER = re.compile(r"[?&](?:lang|language|locale|hl)=|/(?:set-?|switch-?)?(?:lang|language|locale)/", re.IGNORECASE)
_LOCALE = re.compile(r"/[a-z]{2}(?:[-_][a-z]{2,4})?(?=/|$)", re.IGNORECASE)
_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:html?|php|aspx?|jsp)$", re.IGNORECASE)
_NOT_A_NAME = re.compile(r"[!/?]|.*[=&]|(?:top|0|_|-|\.)$", re.IGNORECASE)


def acts(url: str) -> bool:
    """Whether asking for it may change something: log out, fill a cart, delete, unsubscribe."""
    return bool(_ACTS.search(urls.path_and_query(url)))


def is_cdn_service(url: str) -> bool:
    """Cloudflare's own paths, such as hidden e-mail addresses, answer 404 to anything but a browser."""
    return "/cdn-cgi/" in url and urls.path(url).startswith("/cdn-cgi/")


def is_local(url: str) -> bool:
    """Whether it names this machine or a private address outright."""
    name = urls.host(url)
    return is_localhost(name) or (urls.is_address(name) and not is_public(name.strip("[]")))


def page_number(url: str) -> int:
    """Its place in a paginated list, or 1. `?p=` is left out: it is more often a post's id."""
    found = _PAGE_NUMBER.search(url)
    return int(found["path"] or found["query"]) if found else 1


def without_page_number(url: str) -> str:
    return variant_key(_PAGE_NUMBER.sub(lambda found: "/" if found["path"] else found[0][0], url))


def is_archive(url: str) -> bool:
    """A later page of a list, or a list by tag, author or date, which sitemaps commonly leave out."""
    return page_number(url) > 1 or bool(_ARCHIVE.search(urls.path_and_query(url)))


def is_embed(url: str) -> bool:
    return bool(_EMBED.search(urls.path(url)))


def is_brand(text: str, url: str) -> bool:
    """Whether the text is the site's own name."""
    return re.sub(r"\W", "", text).lower() in urls.host(url).replace("-", "").split(".")


def product_key(url: str) -> str:
    """The same for a product's colours and sizes."""
    chosen = [pair for pair in urls.parameters(url) if not _OPTION.fullmatch(pair[0])]
    return f"{url.partition('?')[0]}?{chosen}"


def is_account_page(url: str) -> bool:
    """A login, a cart or the like, which is meant to be out of the way."""
    return bool(_ACCOUNT.search(urls.path_and_query(url)))


def redirects_on_purpose(url: str, target: str) -> bool:
    """An affiliate link, a language chooser or a login gate."""
    start, end = urls.path_and_query(url), urls.path_and_query(target)
    locale = _LOCALE.match(end)
    localised = locale is not None and end[locale.end() :].rstrip("/") == start.rstrip("/")
    gate = is_account_page(target) and start.rstrip("/") != end.rstrip("/")
    return bool(_OUTBOUND.match(start) or _CHOOSER.search(start)) or localised or gate


def is_home_alias(url: str) -> bool:
    path = _INDEX_FILE.sub("", urls.path(url))
    return _LOCALE.sub("", path, count=1).strip("/").lower() in ("", "home", "index", "accueil", "main")


def variant_key(url: str) -> str:
    """The same for URLs that differ by letter case, a last slash, an index file or tracking parameters."""
    path = _INDEX_FILE.sub("", urls.path(url)).rstrip("/")
    return f"{urls.origin(url)}{path}?{sorted(urls.parameters(url))}".lower()


def same(left: str, right: str) -> bool:
    """Whether two URLs differ at most in how they escape characters."""
    return left == right or unquote_to_bytes(left) == unquote_to_bytes(right)


def distinct(addresses: Iterable[str | None]) -> list[str]:
    return list({unquote_to_bytes(url): url for url in addresses if url}.values())


def names_itself(url: str, canonical: str, settings: Settings) -> bool:
    """A staging copy's canonicals name the same page in production."""
    return same(url, canonical) or (settings.staging and same(urls.path_and_query(url), urls.path_and_query(canonical)))


def names_an_element(fragment: str) -> bool:
    """As opposed to the top of the page, or a route or state that scripts read."""
    return bool(fragment) and not _NOT_A_NAME.match(fragment)
