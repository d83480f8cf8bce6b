"""A page's own text, apart from what surrounds it on every page."""

from msgspec import Struct
from turbohtml import Element

from linkproof.page.document import INLINE, Document
from linkproof.page.text import collapse, dense_characters

NOT_TEXT = "script, style, noscript, iframe, noembed, noframes"
CODE = "pre, code, samp, kbd, tt, textarea"
_AROUND = (
    "nav, aside, [role=navigation], [role=complementary], [role=banner], [role=contentinfo],"
    " :is(header, footer):not(article *, main *, section *, [role=main] *)"
)
_INLINE = ",".join(sorted(INLINE))


class Content(Struct, frozen=True):
    #: The main text, with its spaces collapsed.
    text: str
    words: int
    #: The part of it that is in code samples.
    code: str


def take_content(document: Document) -> Content:
    """This takes the tree apart, so it comes last. Scripts must be out of the tree by now."""
    tree = document.tree
    root = tree.select_one("main:not([hidden])") or tree.select_one("[role=main]")
    if root is None:
        articles = tree.find_all("article", limit=2)
        root = articles[0] if len(articles) == 1 else tree.find("body")
    if root is None:
        return Content("", 0, "")
    root.remove(_AROUND)
    samples = root.select(f":is({CODE}):not(pre *, code *, samp *, kbd *, tt *)")
    code = collapse(" ".join([sample.text for sample in samples]))
    text = block_text(root)
    return Content(text, text.count(" ") + 1 + dense_characters(text) // 2 if text else 0, code)


def block_text(root: Element) -> str:
    """With the inline tags gone, each text that is left is a block's, and a space belongs between two of them."""
    root.strip_tags(_INLINE).normalize()
    return " ".join(map(collapse, root.stripped_strings))
