"""Recognises URL spaces that never end, so that a crawl leaves them by itself."""

import re
from collections import Counter, defaultdict
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from linkproof import urls
from linkproof.audit.records import Summary

MOST_VARIANTS = 500
#: Real pages are not found only by following this many links in a row.
_ENDLESS = 100

_SESSION = re.compile(
    # A small number is a talk at a conference, say, and no visitor's session.
    r"[;?&](?!session_?id=\d{0,6}(?:&|$))(?:(?:j|php|asp|cf)?sess(?:ion)?_?id\w*|oscsid|zenid)=[^&?;]*"
    r"|[;?&](?:sid|s|session)=[0-9a-f]{16,}",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?<!\d)(\d{4})[/-]\d\d?(?!\d)")
_NAMES_A_PAGE = re.compile(r".*id|p|t|f|title|article|post|product|item|topic|doc|slug|route|view|name|url|path|page")
_NAMES_A_VIEW = re.compile(
    r"sort.*|order.*|filter.*|facet.*|colou?r|size|price.*|brand|tag|q|s|query|search|year|month|week|day|date|cal.*"
)


class Trap(StrEnum):
    REPEATED_SEGMENT = "repeated_segment"
    SESSION_ID = "session_id"
    QUERY_VARIANTS = "query_variants"
    CALENDAR = "calendar"


class Caught(NamedTuple):
    trap: Trap
    #: The same for every URL of one trap.
    place: str


class Traps:
    def __init__(self) -> None:
        self._variants: Counter[str] = Counter()
        self._parsed: Counter[str] = Counter()
        self._titles: defaultdict[str, set[int]] = defaultdict(set)
        self._texts: defaultdict[str, set[int]] = defaultdict(set)
        self._sessions: dict[str, str] = {}

    def saw(self, url: str, page: Summary) -> None:
        if "?" in url and self._parsed[path := url.partition("?")[0]] < MOST_VARIANTS:
            self._parsed[path] += 1
            self._titles[path].add(hash(page.title))
            self._texts[path].add(page.text_hash)

    def admit(self, url: str, generation: int) -> Caught | None:
        """Count a URL that is about to be visited, or say why it must not be. `generation` links led to it."""
        path, query, _ = url.partition("?")
        if path.count("/") > 4:
            segments = [segment for segment in path.split("/")[3:] if segment and not segment.isdigit()]
            if len(segments) - len(set(segments)) >= 2 and (most := Counter(segments).most_common(1)[0])[1] >= 3:
                return Caught(Trap.REPEATED_SEGMENT, most[0])
        # One visit still tells what the page holds.
        if has_session_id(url) and self._sessions.setdefault(_SESSION.sub("", url), url) != url:
            return Caught(Trap.SESSION_ID, "")
        if generation > _ENDLESS and (date := _DATE.search(url)) and not 1990 <= int(date[1]) <= _this_year() + 3:
            return Caught(Trap.CALENDAR, url[: date.start()])
        if query:
            self._variants[path] += 1
            if self._variants[path] > MOST_VARIANTS and not self._routes(path, url, generation):
                return Caught(Trap.QUERY_VARIANTS, path)
        return None

    def _routes(self, path: str, url: str, generation: int) -> bool:
        """Whether the query picks real pages, as on `index.php?id=7`: they differ, and are not one long chain."""
        names = [name.lower() for name, _ in urls.parameters(url)]
        named = any(map(_NAMES_A_PAGE.fullmatch, names)) or len(names) == 1
        distinct = min(len(self._titles[path]), len(self._texts[path])) >= 0.8 * self._parsed[path]
        return named and distinct and generation <= _ENDLESS and not any(map(_NAMES_A_VIEW.fullmatch, names))


def has_session_id(url: str) -> bool:
    return "=" in url and bool(_SESSION.search(url))


def _this_year() -> int:
    return datetime.now(UTC).year
