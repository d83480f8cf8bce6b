"""What would be inserted, and where. Making a plan writes nothing."""

import re
import threading
from collections.abc import Callable, Iterable

import zstandard
from msgspec import Struct
from msgspec.structs import replace

from linkproof import urls
from linkproof.autolink.content import ContentStore, Document, PageError, Skipped
from linkproof.autolink.pages import EDITORS, Page
from linkproof.autolink.prose import Insertion
from linkproof.errors import CancelledError
from linkproof.i18n import _
from linkproof.page.document import INLINE

Stop = Callable[[], bool]
#: Pages done, and how many there are.
Progress = Callable[[int, int], None]

_CONTEXT = 60
_TAG = re.compile(r"<[/!]?([\w-]+)[^<>]*>?|^[^<>\n]*\">")


class _Codecs(threading.local):
    """They cost more to make than to use, and one is for one thread."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_codecs = _Codecs()


class Link(Struct, frozen=True, gc=False):
    #: In characters of the source.
    offset: int
    #: The source that goes inside the link.
    text: str
    target: str
    term: str = ""
    line: int = 0
    #: The text on either side, on that line.
    before: str = ""
    after: str = ""

    def placed(self, source: str) -> "Link":
        """With its line and its surroundings."""
        start, end = self.offset, self.offset + len(self.text)
        before = (
            _untagged(source[max(start - 3 * _CONTEXT, 0) : start]).rpartition("\n")[2][-_CONTEXT:].lstrip("\ufeff")
        )
        after = _untagged(source[end : end + 3 * _CONTEXT]).partition("\n")[0][:_CONTEXT].rstrip("\r")
        return replace(self, line=source.count("\n", 0, start) + 1, before=before, after=after)


def _untagged(text: str) -> str:
    """An excerpt with its inline tags dropped, and a line end for any other tag."""
    if "<" not in text and ">" not in text:
        return text
    return _TAG.sub(lambda tag: "" if (tag[1] or "").lower() in INLINE else "\n", text)


class Choice(Struct, frozen=True):
    """One link of an earlier plan that a person kept."""

    page: str
    version: str
    link: Link


class Change(Struct, kw_only=True):
    """The links for one page. Its content is held compressed, so that a large site fits in memory."""

    #: Without its data.
    page: Document
    packed: bytes
    url: str
    title: str
    links: list[Link] = []

    @classmethod
    def of(cls, document: Document, page: Page) -> "Change":
        packed = memoryview(_codecs.compress(document.data)).tobytes()  # a copy, without the spare room
        return cls(page=replace(document, data=b""), packed=packed, url=page.url, title=page.title)

    def document(self) -> Document:
        return replace(self.page, data=_codecs.decompress(self.packed))

    def source(self) -> str:
        return _codecs.decompress(self.packed).decode(self.page.encoding)

    def placed(self) -> list[Link]:
        """Its links with their lines and surroundings, which take too much memory to keep."""
        source = self.source()
        return [link.placed(source) for link in self.links]

    def texts(self) -> tuple[str, str]:
        """Before and after."""
        before = self.source()
        return before, EDITORS[self.page.syntax].insert(before, self.insertions(self.links))

    def moved(self, offset: int) -> int:
        """Where an offset of the text before is in the text after."""
        link = EDITORS[self.page.syntax].link
        return offset + sum(len(link("", href)) for start, _end, href in self.insertions(self.links) if start < offset)

    def insertions(self, links: Iterable[Link]) -> list[Insertion]:
        # A file in another encoding may have no way to spell the target.
        plain = self.page.encoding.startswith("utf")
        return [
            Insertion(link.offset, link.offset + len(link.text), link.target if plain else urls.in_ascii(link.target))
            for link in links
        ]


class Plan(Struct, kw_only=True):
    #: The store's address.
    store: str
    pages_read: int = 0
    changes: list[Change] = []
    skipped: list[Skipped] = []

    @property
    def links(self) -> int:
        return sum(len(change.links) for change in self.changes)

    def add(self, change: Change, store: ContentStore) -> bool:
        """Take a change that has links, unless the store objects."""
        try:
            if change.links:
                store.check(change.page.id)
                self.changes.append(change)
        except PageError as error:
            self.skipped.append(Skipped(change.page.name, str(error)))
            return False
        return bool(change.links)


def heed(stop: Stop) -> None:
    if stop():
        raise CancelledError(_("Cancelled. Nothing was changed."))
