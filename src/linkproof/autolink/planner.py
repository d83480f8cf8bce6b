"""Chooses the links: first what each page could take, then what the limits allow."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import NamedTuple

from msgspec import Struct

from linkproof.autolink.atlas import Atlas
from linkproof.autolink.content import ChangedError, ContentStore, PageError, Skipped
from linkproof.autolink.dictionary import AMBIGUOUS, Dictionary
from linkproof.autolink.matcher import Matcher
from linkproof.autolink.pages import EDITORS, Page, language_of
from linkproof.autolink.plan import Change, Choice, Link, Plan, Progress, Stop, heed
from linkproof.autolink.prose import Prose
from linkproof.autolink.targets import page_key
from linkproof.i18n import _

#: By page id, the keys of some targets.
Pairs = Mapping[str, Set[str]]

# Each refusal costs a parse of the page.
_MOST_REFUSALS = 30


class Limits(Struct, frozen=True):
    per_page: int = 5
    per_target: int = 50


class _Candidate(NamedTuple):
    change: Change
    language: str
    room: int
    #: Keys that it links to, which may yet turn out to name the files of targets.
    linked: tuple[str, ...]
    #: Start, end and term of each occurrence.
    found: "array[int]"


def make(
    store: ContentStore,
    dictionary: Dictionary,
    atlas: Atlas,
    *,
    limits: Limits = Limits(),  # noqa: B008
    inserted: Pairs | None = None,
    rejected: Pairs | None = None,
    stop: Stop = lambda: False,
    progress: Progress = lambda done, total: None,
) -> Plan:
    """`inserted` holds our earlier links, which are never put back, and `rejected` those that a person turned down."""
    plan, keys = Plan(store=store.address), dictionary.keys
    candidates: list[_Candidate] = []
    uses: Counter[str] = Counter()
    languages = {key: page.lang for key, page in atlas.pages.items() if page.lang}
    published_at: dict[str, str] = {}
    for done, document in enumerate(store.documents()):
        heed(stop)
        progress(done, store.total)
        if isinstance(document, Skipped):
            plan.skipped.append(document)
            continue
        try:
            page = Page(document, atlas)
        except PageError as error:
            plan.skipped.append(Skipped(document.name, str(error)))
            continue
        plan.pages_read += 1
        if page.language:
            languages.setdefault(page.key, page.language)
        for other_name in (page.file,) if document.path else document.urls:
            published_at[page_key(other_name, atlas.site) or ""] = page.key
        linked = page.linked()
        # Ours carry no marker, so a link that we could have made counts as ours: the limits hold without the log too.
        ours = {key for key, text in linked if dictionary.key_of(text) == key}
        ours.update((inserted or {}).get(document.id, ()))
        uses.update(ours)
        if (room := limits.per_page - len(ours)) <= 0:
            continue
        barred = ours.union(page.selves, (key for key, _text in linked), (rejected or {}).get(document.id, ()))
        found = array("I")
        for occurrence in page.prose.occurrences(dictionary.matcher):
            if occurrence[2] != AMBIGUOUS and keys[occurrence[2]] not in barred:
                found.extend(occurrence)
        if found:
            others = tuple(key for key, _text in linked)
            candidates.append(_Candidate(Change.of(document, page), page.language, room, others, found))

    def spoken(key: str) -> str:
        return language_of(languages.get(key, ""), key)

    def wanted(candidate: _Candidate, source: str) -> Iterator[tuple[str, Link]]:
        linked = {published_at.get(key) for key in candidate.linked}
        numbers = iter(candidate.found)
        for start, end, number in zip(numbers, numbers, numbers, strict=True):
            key, term = keys[number], dictionary.terms[number]
            allowed = key not in linked and uses[key] < limits.per_target
            if allowed and (not candidate.language or spoken(key) in ("", candidate.language)):
                yield key, Link(start, source[start:end], term.target, term.text)

    for candidate in candidates:
        heed(stop)
        change = candidate.change
        source = change.source()
        chosen = _choose(change, source, list(wanted(candidate, source)), candidate.room)
        if plan.add(change, store):
            uses.update(chosen)
    return plan


def _choose(change: Change, source: str, wanted: list[tuple[str, Link]], room: int) -> list[str]:
    """Give the change the first link to each target that leaves the page intact. Returns the targets' keys."""
    editor: type[Prose] = EDITORS[change.page.syntax]

    def first_ones(*, careful: bool) -> dict[str, Link]:
        chosen: dict[str, Link] = {}
        reached = refusals = 0
        for key, link in wanted:
            if len(chosen) == room or refusals == _MOST_REFUSALS:
                break
            if key in chosen or link.offset < reached:
                continue
            if careful and not editor.survives(source, change.insertions([*chosen.values(), link])):
                refusals += 1
                continue
            chosen[key], reached = link, link.offset + len(link.text)
        return chosen

    chosen = first_ones(careful=False)
    if chosen and not editor.survives(source, change.insertions(chosen.values())):
        chosen = first_ones(careful=True)
    change.links = list(chosen.values())
    return list(chosen)


def review(
    store: ContentStore,
    choices: Iterable[Choice],
    atlas: Atlas,
    *,
    inserted: Pairs | None = None,
    stop: Stop = lambda: False,
    progress: Progress = lambda done, total: None,
) -> Plan:
    """A plan of exactly these links. They may have been edited by hand, so each must still be a safe one."""
    plan = Plan(store=store.address)
    by_page: defaultdict[str, list[Choice]] = defaultdict(list)
    for choice in choices:
        by_page[choice.page].append(choice)
    for done, (name, kept) in enumerate(by_page.items()):
        heed(stop)
        progress(done, len(by_page))
        try:
            document = store.read(name)
            if any(choice.version != document.version for choice in kept):
                raise ChangedError
            page = Page(document, atlas)
        except PageError as error:
            plan.skipped.append(Skipped(name, str(error)))
            continue
        plan.pages_read += 1
        source, change = page.prose.source, Change.of(document, page)
        links = sorted((choice.link for choice in kept), key=lambda link: link.offset)
        barred = page.selves.union((key for key, _text in page.linked()), (inserted or {}).get(document.id, ()))
        wanted = [
            (key, found)
            for link in links
            if (key := page_key(link.target, atlas.site) or "") not in barred and (found := _find(page.prose, link))
        ]
        _choose(change, source, wanted, len(wanted))
        made = {(link.offset, link.target) for link in change.links}
        for link in links:
            if (link.offset, link.target) not in made:
                reason = _("“{text}” cannot take a link to {target} there.").format(text=link.text, target=link.target)
                plan.skipped.append(Skipped(document.name, reason))
        plan.add(change, store)
    return plan


def _find(prose: Prose, link: Link) -> Link | None:
    """The link, with its text as the source spells it: a table does not keep line ends."""
    for start, end, _value in prose.occurrences(Matcher([(prose.reading(link.text), 0)])):
        if start == link.offset:
            return Link(start, prose.source[start:end], link.target, link.term)
    return None
