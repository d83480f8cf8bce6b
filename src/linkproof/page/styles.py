"""The cascade of a page's own `<style>` elements and style attributes, for the properties that can hide something.

turbohtml's `computed_style` applies print styles and skips `@media` and `@layer`, so only its parser of declarations
and its selector engine are used.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element
from turbohtml.cssom import StyleDeclaration

from linkproof.page.document import Document

_PROPERTIES = re.compile(
    r"display|visibility|opacity|font(?:-size)?|position|left|top|right|bottom|margin(?:-left|-top)?|padding-left"
    r"|text-indent|transform|(?:max-)?height|width|overflow|clip|(?:transition|animation)(?:-[a-z]+)?|background(?:-image)?"
)
_TOKEN = re.compile(r"""/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\\.|[{}]""", re.DOTALL)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_EVERY_SCREEN = re.compile(r"(?:^|,)\s*(?:only\s+)?(?:all|screen)\s*(?:,|$)|^\s*$")
_STATE = re.compile(
    r":(?:hover|focus(?:-within|-visible)?|active|target|checked)(?![\w-])|\[(?:open|aria-(?:expanded|selected)[^\]]*)\]"
    r"|(?<=[\w\])])\.(?:is-[\w-]+|active|open(?:ed)?|shown?|visible|in|expanded|current|selected|loaded|animated)(?![\w-])"
)
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_SELECTOR_PIECE = re.compile(r"[(\[\]),]")
_NAME = re.compile(r"[#.](?:\\.|[\w-])+")
_DEEPEST, _LONGEST_SELECTOR = 16, 2000


class When(Enum):
    ALWAYS = auto()
    #: On some screens only.
    MEDIA = auto()
    #: In print, or once the visitor or a script has done something.
    LATER = auto()


class Value(NamedTuple):
    """One declaration that applies to an element. The greatest wins."""

    #: Importance, being inline, being outside any layer, specificity and order.
    rank: tuple[bool, bool, bool, tuple[int, int, int], int]
    text: str
    when: When
    #: Empty for a style attribute.
    selector: str


class _Rule(NamedTuple):
    selector: str
    body: str
    when: When
    layered: bool
    order: int


class Styles:
    def __init__(self, document: Document) -> None:
        # By the class or id that an element must have, so that each element meets few of a theme's thousands of rules.
        self._rules: dict[str, list[_Rule]] = {}
        order = 0
        for sheet in document.tree.iter_elements("style"):
            if (sheet.attr("type") or "text/css").strip().lower() != "text/css":
                continue
            for selectors, body, when, layered in _blocks(sheet.text, _media(sheet.attr("media") or "")):
                order += 1
                for selector in _split(selectors):
                    self._rules.setdefault(_key(selector), []).append(_Rule(selector, body, when, layered, order))

    def of(self, element: Element) -> dict[str, list[Value]]:
        """By property, every declaration that applies to the element at some time."""
        values: dict[str, list[Value]] = {}
        for rule in self._candidates(element) if self._rules else ():
            if (declared := _declarations(rule.body)) and (when := _applies(rule, element)):
                specificity = _specificity(rule.selector)
                for name, text, important in declared:
                    rank = (important, False, rule.layered == important, specificity, rule.order)
                    values.setdefault(name, []).append(Value(rank, text, when, rule.selector))
        for name, text, important in _declarations(style) if (style := element.attr("style")) else ():
            values.setdefault(name, []).append(Value((important, True, True, (0, 0, 0), 0), text, When.ALWAYS, ""))
        return values

    def _candidates(self, element: Element) -> Iterator[_Rule]:
        classes = (f".{name}" for name in (element.attr("class") or "").split())
        for key in {"", element.tag, f"#{element.attr('id')}", *classes}:
            yield from self._rules.get(key, ())


def _media(query: str) -> When:
    query = query.strip().lower()
    return When.ALWAYS if _EVERY_SCREEN.search(query) else When.LATER if query == "print" else When.MEDIA


def _blocks(css: str, when: When) -> Iterator[tuple[str, str, When, bool]]:
    """Each block of declarations with its selectors, its condition, and whether it is in a layer."""
    # None for selectors stands for a block that styles nothing, such as @keyframes.
    stack: list[tuple[str | None, When, bool]] = [("", when, False)]
    start = 0
    for token in _TOKEN.finditer(f"{css}}}"):
        if token[0] not in "{}":
            continue
        text, start = css[start : token.start()], token.end()
        if "/*" in text or "--" in text:
            text = _COMMENT.sub("", text)
        selectors, when, layered = stack[-1]
        body, _, prelude = text.rpartition(";") if token[0] == "{" else (text, "", "")
        if selectors and ":" in body:
            yield selectors, body, when, layered
        if token[0] == "{":
            stack.append(_enter(prelude.strip(), *stack[-1]) if len(stack) < _DEEPEST else (None, when, layered))
        elif len(stack) > 1:
            stack.pop()


def _enter(prelude: str, outer: str | None, when: When, layered: bool) -> tuple[str | None, When, bool]:
    if outer is None or not prelude or (outer and len(outer) * (1 + prelude.count("&")) > _LONGEST_SELECTOR):
        return None, when, layered
    if prelude[0] != "@":
        if outer:
            parts = (part if "&" in part else f"& {part}" for part in _split(prelude))
            prelude = ",".join(parts).replace("&", f":is({outer})")
        return prelude, when, layered
    rule = prelude.lower()
    if rule.startswith("@media"):
        return outer, _media(rule[6:]) if when is When.ALWAYS else when, layered
    if rule.startswith(("@supports", "@container")):
        return outer, When.MEDIA, layered
    return outer if rule.startswith("@layer") else None, when, True


def _split(selectors: str) -> list[str]:
    if "(" not in selectors and "[" not in selectors:
        return [part.strip() for part in selectors.split(",")]
    parts, depth, start = [], 0, 0
    for piece in _SELECTOR_PIECE.finditer(selectors):
        depth += (piece[0] in "([") - (piece[0] in ")]")
        if piece[0] == "," and not depth:
            parts.append(selectors[start : piece.start()].strip())
            start = piece.end()
    return [*parts, selectors[start:].strip()]


@lru_cache(maxsize=16384)
def _key(selector: str) -> str:
    """A class, id or tag that whatever the selector matches must have. Empty if there is no telling."""
    outline = _BRACKETS.sub("", _BRACKETS.sub("", _STATE.sub("", selector)))
    last = re.split(r"[\s>+~]", outline)[-1]
    if "(" in outline or re.search(r"\\[0-9a-fA-F ]", outline):
        return ""
    name = _NAME.search(last)
    return name[0].replace("\\", "") if name else last.partition(":")[0].strip("*").lower()


@lru_cache(maxsize=4096)
def _declarations(body: str) -> tuple[tuple[str, str, bool], ...]:
    parsed = StyleDeclaration.parse(body)
    return tuple((name, parsed[name].lower(), parsed.important(name)) for name in parsed if _PROPERTIES.fullmatch(name))


def _applies(rule: _Rule, element: Element) -> When | None:
    try:
        if element.matches(rule.selector):
            # A script takes that class off as the page loads.
            return When.LATER if ".no-js" in rule.selector else rule.when
        at_rest = _STATE.sub("", rule.selector)
        return When.LATER if at_rest != rule.selector and element.matches(at_rest) else None
    except (ValueError, RecursionError):  # a browser drops such a rule too
        return None


def _specificity(selector: str) -> tuple[int, int, int]:
    counted = re.sub(r":where\([^()]*\)|:(?:is|not|has)(?=\()|(?<=\[)[^\[\]]*|\\.", "", selector)
    tags = re.findall(r"(?:^|[\s>+~(])[a-zA-Z]", counted)
    return counted.count("#"), sum(map(counted.count, ".[:")), len(tags)
