"""The settings at the top of a page's file."""

import json
import re
import tomllib

import yaml

from linkproof.autolink.content import PageError
from linkproof.i18n import _

_OPENING = re.compile(r"\ufeff?\s*(?:(?P<fence>---|\+\+\+)[a-z]*[ \t]*(?=[\r\n])|(?P<json>)(?=\{\s*\"))")
_CLOSING = {
    "---": re.compile(r"[\r\n](?:---+|\.\.\.)[ \t]*(?=[\r\n]|\Z)"),
    "+++": re.compile(r"[\r\n]\+\+\+[ \t]*(?=[\r\n]|\Z)"),
}
# MkDocs and Pelican read settings that have no fence, up to the first empty line.
_UNFENCED = re.compile(
    r"\ufeff?(?:title|summary|description|authors?|date|tags|keywords|template|slug): .*(?:\n.*\S.*)*", re.IGNORECASE
)
_SETTING = re.compile(r"^\ufeff?([\w-]+) *[:=] *(.*)", re.MULTILINE)
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def split(source: str) -> tuple[dict[str, str], int]:
    """The settings that are plain text, by lower-case name, and the offset at which the body starts."""
    try:
        values, end = _parse(source)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise PageError(_("Its front matter cannot be read.")) from error
    return {name.lower(): value.strip() for name, value in values.items() if isinstance(value, str)}, end


def _parse(source: str) -> tuple[dict[str, object], int]:
    if unfenced := _UNFENCED.match(source):
        return dict(_SETTING.findall(unfenced[0])), unfenced.end()
    if opening := _OPENING.match(source):
        if not (fence := opening["fence"]):
            return json.JSONDecoder().raw_decode(source, opening.end())
        if closing := _CLOSING[fence].search(source, opening.end()):
            text = source[opening.end() : closing.start() + 1]
            return (tomllib.loads(text.rstrip("\r")) if fence == "+++" else _top_level(text)), closing.end()
        if _SETTING.match(source[opening.end() :].lstrip()):
            raise ValueError("never closed")
    return {}, int(source.startswith("\ufeff"))


def _top_level(text: str) -> dict[str, object]:
    """From YAML's events, so that no tag runs, no alias grows, and `lang: no` stays text."""
    items: list[str] = []
    depth = 0
    for event in yaml.parse(text, _LOADER):
        if depth == 1 and isinstance(event, yaml.NodeEvent):
            items.append(event.value if isinstance(event, yaml.ScalarEvent) else "")
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
    return dict(zip(items[::2], items[1::2], strict=False))
