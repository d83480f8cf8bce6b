"""Where pages are kept. Another CMS needs one `ContentStore`, registered under the entry point group below."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from enum import StrEnum
from typing import Self

from msgspec import Struct

from linkproof.errors import Exit, InputError, LinkproofError, OutputError
from linkproof.i18n import _

ENTRY_POINTS = "linkproof.content_stores"


class Syntax(StrEnum):
    MARKDOWN = "markdown"
    HTML = "html"
    WORDPRESS = "wordpress"


class Document(Struct, frozen=True, kw_only=True):
    #: What `read` takes. It stays the same when the page is edited.
    id: str
    #: What people know it by.
    name: str
    syntax: Syntax
    data: bytes
    encoding: str = "utf-8"
    #: Changes with every edit.
    version: str
    #: The page's addresses, the best first, if the store knows them. Else they follow from `path` and front matter.
    urls: tuple[str, ...] = ()
    #: The file's path below the content's root, and that root's own name.
    path: str = ""
    root: str = ""
    title: str = ""


class Skipped(Struct, frozen=True):
    """A page or a term that was left alone, and a sentence that says why."""

    name: str
    reason: str


class Access(Struct, frozen=True):
    """What a store on a server needs."""

    user: str = ""
    password: str = ""
    private_ok: bool = False

    def __repr__(self) -> str:
        return f"Access(user={self.user!r})"


class PageError(LinkproofError):
    """One page cannot be read or edited, and we left it as it was. The others go on."""

    exit_code = Exit.BAD_INPUT


class ChangedError(PageError):
    def __init__(self) -> None:
        super().__init__(_("Someone has changed it in the meantime."))


class UnreachableError(LinkproofError):
    """The store's server gave no usable answer."""

    exit_code = Exit.CANNOT_CRAWL


class AlteredError(OutputError):
    """The store saved something else than it was given."""

    def __init__(self, message: str, saved: bytes) -> None:
        super().__init__(message)
        self.saved = saved


class ContentStore(ABC):
    """Built as `Store(place, access)`, from the address `name:place`. Use it as a context manager."""

    #: One spelling of its address, without secrets. The edit log is kept under it.
    address: str
    #: The site that it publishes, if it knows.
    site: str | None = None
    #: How many pages `documents` gives, as far as is known yet.
    total = 0

    @abstractmethod
    def documents(self) -> Iterator[Document | Skipped]:
        """Every published page, in a stable order."""

    @abstractmethod
    def read(self, page: str) -> Document:
        """Raises `PageError` if it is gone."""

    @abstractmethod
    def write(self, document: Document, data: bytes) -> None:
        """Replace the page whole, if it still has that version. `PageError` promises that our data is not there."""

    def check(self, page: str) -> None:  # noqa: B027
        """Raise `PageError` if this page, which would get a link, must not be edited now."""

    def tidy(self, page: str) -> None:  # noqa: B027
        """Remove what a write that was killed may have left behind."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:  # noqa: B027
        pass


def open_store(address: str, access: Access | None = None) -> ContentStore:
    """`wordpress:URL` and the like, or else a folder."""
    from importlib.metadata import entry_points

    kinds = entry_points(group=ENTRY_POINTS)
    kind, colon, place = address.partition(":")
    if not colon or kind not in kinds.names:
        if place.startswith("//"):
            raise InputError(_("A content store is a folder, or wordpress:URL for a WordPress site."))
        kind, place = "folder", address
    store: ContentStore = kinds[kind].load()(place, access or Access())
    return store


def fingerprint(data: bytes) -> str:
    """A version for content. The letter keeps a spreadsheet from reading it as a number."""
    from xxhash import xxh3_128_hexdigest

    return "v" + xxh3_128_hexdigest(data)
