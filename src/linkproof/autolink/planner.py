"""Chooses the links: first what each page could take, then what the limits allow."""

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache, partial
from sys import intern
from typing import NamedTuple

from msgspec import Struct

from linkproof.autolink.atlas import Atlas
from linkproof.autolink.content import ChangedError, ContentStore, Document, PageError, Skipped
from linkproof.autolink.dictionary import AMBIGUOUS, Dictionary
from linkproof.autolink.matcher import Matcher, spelling
from linkproof.autolink.pages import EDITORS, Page, language_of
from linkproof.autolink.plan import Change, Choice, Link, Plan, Progress, Stop, watched
from linkproof.autolink.prose import Prose
from linkproof.autolink.reading import examined
from linkproof.autolink.targets import page_key
from linkproof.i18n import _
from linkproof.spool import Spool

#: By page id, the keys of some targets.
Pairs = Mapping[str, Collection[str]]

# Each refusal costs a parse of the page.
_MOST_REFUSALS = 30


class Limits(Struct, frozen=True):
    per_page: int = 5
    per_target: int = 50


class _Survey(Struct, gc=False, kw_only=True):
    """What one page has, and what it could take."""

    url: str
    title: str
    key: str
    language: str
    #: Keys under which a link may name its file.
    other_names: list[str]
    linked: set[str]
    #: The keys that it links to with their own terms.
    ours: set[str]
    #: Start, end and term of each occurrence whose target it neither is nor links to.
    found: "array[int]"


def _survey(dictionary: Dictionary, site: str | None, limits: Limits, document: Document, page: Page) -> _Survey:
    links, keys, found = page.linked(), dictionary.keys, array("I")
    linked = {key for key, _text in links}
    barred = linked | page.selves
    # Ours carry no marker, so a link that we could have made counts as ours: the limits hold without the log too.
    ours = {key for key, text in links if dictionary.key_of(text) == key}
    for occurrence in page.prose.occurrences(dictionary.matcher) if len(ours) < limits.per_page else ():
        if occurrence[2] != AMBIGUOUS and keys[occurrence[2]] not in barred:
            found.extend(occurrence)
    return _Survey(
        url=page.url,
        title=page.title,
        key=page.key,
        language=page.language,
        other_names=[page_key(name, site) or "" for name in ((page.file,) if document.path else document.urls)],
        linked=linked,
        ours=ours,
        found=found,
    )


class _Candidate(NamedTuple):
    change: Change
    language: str
    room: int
    #: Keys that it links to, which may yet turn out to name the files of targets.
    linked: tuple[str, ...]
    #: The targets that the log or a person rules out.
    barred: tuple[str, ...]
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
    plan, keys, spool = Plan(store=store.address), dictionary.keys, Spool()
    candidates: deque[_Candidate] = deque()
    uses: Counter[str] = Counter()
    languages = {key: page.lang for key, page in atlas.pages.items() if page.lang}
    published_at: dict[str, str] = {}
    # Reading is about three quarters of the work, and choosing the rest.
    documents = watched(
        store.documents(), lambda: store.total, stop, lambda done, total: progress(done * 3 // 4, total)
    )
    for document, page in examined(documents, atlas, partial(_survey, dictionary, atlas.site, limits), plan.skipped):
        plan.pages_read += 1
        if page.language:
            languages.setdefault(page.key, page.language)
        published_at.update((name, page.key) for name in page.other_names if name != page.key)
        ours = page.ours.union((inserted or {}).get(document.id, ()))
        uses.update(ours)
        if page.found and (room := limits.per_page - len(ours)) > 0:
            change = Change.of(document, page.url, page.title, spool)
            linked, barred = tuple(map(intern, page.linked)), (*ours, *(rejected or {}).get(document.id, ()))
            candidates.append(_Candidate(change, intern(page.language), room, linked, barred, page.found))

    @cache
    def spoken(key: str) -> str:
        return language_of(languages.get(key, ""), key)

    def wanted(candidate: _Candidate, source: str) -> Iterator[tuple[str, Link]]:
        barred = {*map(published_at.get, candidate.linked), *candidate.barred}
        numbers = iter(candidate.found)
        for start, end, number in zip(numbers, numbers, numbers, strict=True):
            key, term = keys[number], dictionary.terms[number]
            allowed = key not in barred and uses[key] < limits.per_target
            if allowed and (not candidate.language or spoken(key) in ("", candidate.language)):
                yield key, Link(start, source[start:end], term.target, term.text)

    def choosing(done: int, count: int) -> None:
        progress(store.total * (3 * count + done) // (4 * count), store.total)

    count = len(candidates)
    for _number in watched(range(count), lambda: count, stop, choosing):
        candidate = candidates.popleft()
        change = candidate.change
        source = change.source()
        chosen = _choose(change, source, partial(wanted, candidate, source), candidate.room)
        if plan.add(change, store):
            uses.update(chosen)
    return plan


def _choose(change: Change, source: str, wanted: Callable[[], Iterable[tuple[str, Link]]], room: int) -> list[str]:
    """Give the change the first link to each target that leaves the page intact. Returns the targets' keys."""
    editor: type[Prose] = EDITORS[change.page.syntax]

    def first_ones(*, careful: bool) -> dict[str, Link]:
        chosen: dict[str, Link] = {}
        reached = refusals = 0
        for key, link in wanted():
            if key in chosen or link.offset < reached:
                continue
            if careful and not editor.survives(source, change.insertions([*chosen.values(), link])):
                refusals += 1
            else:
                chosen[key], reached = link, link.offset + len(link.text)
            if len(chosen) == room or refusals == _MOST_REFUSALS:
                break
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
    plan, spool = Plan(store=store.address), Spool()
    by_page: defaultdict[str, list[Choice]] = defaultdict(list)
    for choice in choices:
        by_page[choice.page].append(choice)
    count = len(by_page)
    for name in watched(list(by_page), lambda: count, stop, progress):
        kept = by_page.pop(name)
        try:
            document = store.read(name)
            if any(choice.version != document.version for choice in kept):
                raise ChangedError
            page = Page(document, atlas)
        except PageError as error:
            plan.skipped.append(Skipped(name, str(error)))
            continue
        plan.pages_read += 1
        change = Change.of(document, page.url, page.title, spool)
        links = sorted((choice.link for choice in kept), key=lambda link: link.offset)
        barred = page.selves.union((key for key, _text in page.linked()), (inserted or {}).get(document.id, ()))
        found = _found_again(page.prose, links)
        wanted = [(key, link) for link in found if (key := page_key(link.target, atlas.site) or "") not in barred]
        _choose(change, page.prose.source, wanted.copy, len(wanted))
        made = {(link.offset, link.target) for link in change.links}
        for link in links:
            if (link.offset, link.target) not in made:
                reason = _("“{text}” cannot take a link to {target} there.").format(text=link.text, target=link.target)
                plan.skipped.append(Skipped(document.name, reason))
        plan.add(change, store)
    return plan


def _found_again(prose: Prose, links: list[Link]) -> Iterator[Link]:
    """Those whose text could take a link at their offset, as the source spells it: a table does not keep line ends."""
    phrases = [spelling(prose.reading(link.text)) for link in links]
    numbers = {phrase: number for number, phrase in enumerate(phrases)}
    ends = {(start, number): end for start, end, number in prose.occurrences(Matcher(numbers.items()))}
    for link, phrase in zip(links, phrases, strict=True):
        if end := ends.get((link.offset, numbers[phrase])):
            yield Link(link.offset, prose.source[link.offset : end], link.target, link.term)
