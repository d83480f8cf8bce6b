"""A page's own text, apart from what surrounds it on every page."""

from msgspec import Struct
from turbohtml import Element

from linkproof.page.document import INLINE, Document
from linkproof.page.text import as_words, collapse

NOT_TEXT = "script, style, noscript, iframe, noembed, noframes"
CODE = "pre, code, samp, kbd, tt, textarea"
_AROUND = (
    "nav, aside, [role=navigation], [role=complementary], [role=banner], [role=contentinfo],"
    " :is(header, footer):not(article *, main *, section *, [role=main] *)"
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_INLINE = ",".join(sorted(INLINE))


class Content(Struct, frozen=True):
    #: The main text, with its spaces collapsed.
    text: str
    #: The same, as `as_words` gives it.
    data: bytes
    words: int
    #: The part of it that is in code samples.
    code: str
    #: The level and line of each of its headings.
    outline: list[tuple[int, int | None]]


def take_content(document: Document) -> Content:
    """This takes the tree apart, so it comes last. Scripts must be out of the tree by now."""
    tree = document.tree
    root = tree.select_one("main:not([hidden])") or tree.select_one("[role=main]")
    if root is None:
        articles = tree.find_all("article", limit=2)
        root = articles[0] if len(articles) == 1 else tree.find("body")
    if root is None:
        return Content("", b"", 0, "", [])
    root.remove(_AROUND)
    samples = root.select(f":is({CODE}):not(pre *, code *, samp *, kbd *, tt *)")
    code = collapse(" ".join([sample.text for sample in samples]))
    outline = [(int(heading.tag[1]), heading.source_line) for heading in root.iter_elements(_HEADINGS)]
    text = block_text(root)
    data = as_words(text)
    return Content(text, data, data.count(32) + 1 if data else 0, code, outline)


def block_text(root: Element) -> str:
    """With the inline tags gone, each text that is left is a block's, and a space belongs between two of them."""
    root.strip_tags(_INLINE).normalize()
    return " ".join(map(collapse, root.stripped_strings))
