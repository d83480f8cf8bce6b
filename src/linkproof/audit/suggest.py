"""The live page that a dead URL most likely meant. No suggestion is better than a wrong one."""

import re
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from linkproof import urls

_ENDING = re.compile(r"(?:/index)?(?:\.(?:html?|php|aspx?))?/*$")
_WORDS = re.compile(r"[^\W_]+")
_DIGITS = re.compile(r"\d+")
_MOST_CANDIDATES = 300
_ALIKE = 85


def _path(url: str) -> str:
    return _ENDING.sub("", unquote(urls.path(url)).lower()[:500], count=1)


def _slug(path: str) -> str:
    return "-".join(_WORDS.findall(path.rpartition("/")[2]))


def _keys(slug: str) -> set[str]:
    """A slug with one mistake in it still shares one of these with the right one."""
    return {*slug.split("-"), f"{slug[:3]}<", f">{slug[-3:]}"}


class Suggester:
    def __init__(self, live: Iterable[str]) -> None:
        self._live = live

    @cached_property
    def _index(self) -> dict[str, list[tuple[str, str, str]]]:
        index: dict[str, list[tuple[str, str, str]]] = {}
        for url in self._live:
            if "?" not in url and (slug := _slug(path := _path(url))):
                entry = (url, path, slug)
                for key in _keys(slug):
                    index.setdefault(key, []).append(entry)
        return index

    def closest(self, dead: str) -> str | None:
        from rapidfuzz.fuzz import ratio  # only a site with dead links pays for the import

        if not (slug := _slug(path := _path(dead))):
            return None
        lists = sorted((self._index.get(key, []) for key in sorted(_keys(slug))), key=len)
        candidates = {entry for entries in lists if len(entries) <= _MOST_CANDIDATES for entry in entries}
        numbers = _DIGITS.findall(slug)
        # Another number is another product or another year, however alike the rest is.
        scored = sorted(
            (round(score), round(ratio(path, other_path)), url)
            for url, other_path, other in candidates
            if (score := ratio(slug, other)) >= _ALIKE and _DIGITS.findall(other) == numbers
            if other_path == path or (len(slug) > 3 and not slug.isdigit())
        )
        tied = len(scored) > 1 and scored[-1][:2] == scored[-2][:2]
        return scored[-1][2] if scored and not tied else None
