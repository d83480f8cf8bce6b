"""Which part of its page a link is in."""

import re
from enum import StrEnum
from functools import lru_cache

from turbohtml import Element, Node

from linkproof.page.document import Document


class Position(StrEnum):
    CONTENT = "content"
    HEADER = "header"
    NAV = "nav"
    SIDEBAR = "sidebar"
    FOOTER = "footer"
    COMMENTS = "comments"


_TAGS = {"header": Position.HEADER, "nav": Position.NAV, "aside": Position.SIDEBAR, "footer": Position.FOOTER}
_ROLES = {
    "banner": Position.HEADER,
    "navigation": Position.NAV,
    "complementary": Position.SIDEBAR,
    "contentinfo": Position.FOOTER,
    "main": Position.CONTENT,
}
# Whole class names and ids only: "has-sidebar" is a layout, not a sidebar.
_NAMES = re.compile(
    r"(?:(?:site|page|main|global|top|primary|left|right|sphinx)[-_]?)?"
    r"(?:(?P<header>header|masthead)|(?P<nav>nav|navbar|navigation|menu|breadcrumbs?)"
    r"|(?P<sidebar>sidebar|widget-area|blogroll)|(?P<footer>footer|colophon)"
    r"|(?P<comments>comments(?:-area)?|comment-?list|comment-(?:body|content)))"
)
_CONTAINERS = ("header", "nav", "aside", "footer", "main", "div", "section", "ul", "ol", "td")


@lru_cache(maxsize=4096)
def _named(tag: str, role: str | None, classes: str | None, identifier: str | None) -> Position | None:
    names = (_NAMES.fullmatch(name) for name in f"{classes or ''} {identifier or ''}".lower().split())
    by_name = next((Position(name.lastgroup) for name in names if name and name.lastgroup), None)
    if by_name is Position.COMMENTS:
        return by_name
    return Position.CONTENT if tag == "main" else _ROLES.get(role or "") or _TAGS.get(tag) or by_name


def _region(element: Element) -> Position | None:
    position = _named(element.tag, element.attr("role"), element.attr("class"), element.attr("id"))
    if position is None or position is Position.CONTENT:
        return None
    if position in (Position.HEADER, Position.FOOTER) and element.closest("article, main"):
        return None  # an article's own byline
    return None if element.select_one("main") else position  # a wrapper around the whole page is no region


def position_of(link: Element) -> Position:
    """The position of one link, without a walk through the whole page."""
    around = [node for node in link.ancestors if isinstance(node, Element) and node.tag in _CONTAINERS]
    return next(filter(None, map(_region, reversed(around))), Position.CONTENT)


def regions(document: Document) -> list[tuple[Element, Position]]:
    return regions_in(document.tree)


def regions_in(tree: Node) -> list[tuple[Element, Position]]:
    """The outermost parts of the page that are not its content. A menu in the footer is in the footer."""
    found: list[tuple[Element, Position]] = []
    inside: set[Element] = set()
    for element in tree.iter_elements(_CONTAINERS):
        if element not in inside and (position := _region(element)):
            found.append((element, position))
            inside.update(element.iter_elements(_CONTAINERS))
    return found


def link_positions(document: Document) -> dict[Element, Position]:
    """The position of each link that is outside the content."""
    positions: dict[Element, Position] = {}
    for element, position in regions(document):
        positions.update(dict.fromkeys(element.iter_elements(("a", "area")), position))
    return positions
