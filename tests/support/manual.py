"""The README and the pages under docs/, read as Markdown, and the commands that they describe."""

import re
import shlex
from functools import cache
from itertools import pairwise
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from linkproof import cli

ROOT = Path(__file__).parents[2]


class Page:
    def __init__(self, path):
        self.path, self.name, self.text = path, path.name, path.read_text(encoding="utf-8")
        self._tokens = MarkdownIt().enable("table").parse(self.text)
        inline = [child for token in self._tokens for child in token.children or ()]
        #: What stands between backticks.
        self.spans = [child.content for child in inline if child.type == "code_inline"]
        self.links = [target for child in inline if (target := child.attrGet("href") or child.attrGet("src"))]

    def blocks(self, *languages):
        return [token.content for token in self._tokens if token.type == "fence" and token.info in languages]

    def anchors(self):
        """As GitHub makes them."""
        headings = (text.content for tag, text in pairwise(self._tokens) if tag.type == "heading_open")
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    def tables(self, *first_headers):
        """The rows of each table that starts with one of these headers. The first row is the header."""
        tables, in_table = [], False
        for token in self._tokens:
            if token.type in ("table_open", "table_close") and (in_table := token.nesting > 0):
                tables.append([])
            elif token.type == "tr_open":
                tables[-1].append([])
            elif token.type == "inline" and in_table:
                tables[-1][-1].append(token.content)
        return [rows for rows in tables if rows[0][0] in first_headers]

    def shell(self):
        """The words of each line of its shell examples."""
        lines = "".join(self.blocks("sh", "console", "")).replace("\\\n", "").splitlines()
        return [words for line in lines if (words := shlex.split(line.removeprefix("$ "), comments=True))]


PAGES = {path.name: Page(path) for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}

each_page = pytest.mark.parametrize("page", PAGES.values(), ids=list(PAGES))


@cache
def commands():
    """Every command and group, by the words that call it."""

    def walk(path, command):
        yield path, command
        for name in command.list_commands(None) if isinstance(command, click.Group) else ():
            yield from walk((*path, name), command.get_command(None, name))

    return dict(walk((), cli.linkproof))


def flags(command):
    """Each spelling of its options, with the option."""
    options = (option for option in command.params if isinstance(option, click.Option))
    return {flag: option for option in options for flag in option.opts + option.secondary_opts}


def our_arguments(words):
    """What `linkproof` would be given for these words of a shell line. None for another program."""
    for at, word in enumerate(words):
        program = word.rpartition("/")[2].rpartition("$(")[2]
        if program in ("linkproof", "backlink-check") and (not at or words[at - 1] == "|"):
            rest = words[at + 1 :]
            if "$(" in word:
                rest[-1] = rest[-1].removesuffix(")")
            return rest if program == "linkproof" else ["backlinks", *rest]
    return None


def find(arguments):
    """The command that the arguments start with, and the rest of them."""
    path = max((path for path in commands() if tuple(arguments[: len(path)]) == path), key=len)
    return path, arguments[len(path) :]
