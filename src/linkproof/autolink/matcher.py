"""Finds terms in text, with one automaton whose steps are words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

#: Stands in a text where no term may continue: between two blocks, or for an image.
BREAK = "\x01"

_TOKEN = re.compile(r"([\w\u0300-\u036f\xad]+|\S)")
# Accents stay, unlike in `page.text.fold`: côte and côté are different words.
_SAME = (("’", "'"), ("ʼ", "'"), ("‐", "-"), ("‑", "-"), ("ё", "е"), ("\xad", ""))
_HYPHENS = ("-", "‐", "‑")
_REACH = 300
_LEFT, _RIGHT = re.compile(rf"[^\s{BREAK}]*"), re.compile(rf"[^\s{BREAK}]{{0,{_REACH}}}")
_CLEAR_AFTER = re.compile(rf"[.,;:!?)]?(?:[\s{BREAK}]|\Z)")
# The word around a match, with the match as "x": an address, a file, a path, a handle, an emoji's name, a command.
_NOT_A_WORD = re.compile(r"://|\w\.[a-z][a-z0-9]|\w@\w|^\W*[/@#]\w|:x:|\\\w|\w=|=\w|^mailto:|^\W*\$x")

# A node maps each token to the next node, and _END to the value of the phrase that ends there.
_END = ""


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFC", text.casefold())
    for variant, plain in _SAME:
        text = text.replace(variant, plain)
    return text


def spelling(phrase: str) -> str:
    """What two phrases that match the same text have in common."""
    return " ".join(_fold(phrase).split())


class Matcher:
    def __init__(self, phrases: Iterable[tuple[str, int]]) -> None:
        self._root: dict[str, Any] = {}
        for phrase, value in phrases:
            parts, node = _TOKEN.split(spelling(phrase)), self._root
            for gap, token in zip(parts[::2], parts[1::2], strict=False):
                node = node.setdefault(gap + token, {})
            node[_END] = value

    def find(self, text: str) -> Iterator[tuple[int, int, int]]:
        """The start, end and value of each whole occurrence that is not inside a longer one, in order."""
        parts = _TOKEN.split(text.replace("\0", BREAK))
        tokens = _fold("\0".join(parts[1::2])).split("\0")
        root, reached, count = self._root, 0, len(tokens)
        ends = list(accumulate(map(len, parts)))
        for first in [index for index, token in enumerate(tokens) if token and token in root]:
            node, last, found = root[tokens[first]], first, []
            while node:
                if _END in node:
                    found.append((ends[2 * last + 1], node[_END]))
                if (last := last + 1) == count or not tokens[last]:
                    break
                node = node.get(" " + tokens[last] if parts[2 * last] else tokens[last])
            if found and found[-1][0] > reached:
                # "solar station-like" is no place for a link, and no place for one on "solar" either.
                start, (reached, value) = ends[2 * first], found[-1]
                if _stands_alone(text, start, reached):
                    yield start, reached, value


def _stands_alone(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 1, 0) : start], text[end : end + 1]
    if before in " \n" + BREAK and _CLEAR_AFTER.match(text, end):
        return True
    if _joins(before) or _joins(after):
        return False
    if after in _HYPHENS and text[end : end + 2] != "--":  # two hyphens are a dash
        return False
    left = _run(_LEFT, text[max(start - _REACH, 0) : start][::-1], 0)[::-1]
    right = _run(_RIGHT, text, end)
    if before in _HYPHENS and not (left.endswith("--") and left.strip("-")):
        return False
    return max(len(left), len(right)) < _REACH and not _NOT_A_WORD.search(f"{left}x{right}")


def _run(pattern: re.Pattern[str], text: str, start: int) -> str:
    return found[0] if (found := pattern.match(text, start)) else ""


def _joins(character: str) -> bool:
    """A letter, a digit, a mark on one, or a character that glues two without showing."""
    return bool(character) and (unicodedata.category(character)[0] in "LMN" or character in "\u200c\u200d\u2060")
