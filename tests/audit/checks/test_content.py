from support.audits import SITE
from support.cases import (
    NOINDEX,
    canonical,
    each,
    hit,
    linked,
    many,
    refresh,
    shell,
    trap,
)
from support.pages import anchors, page, words
from support.web import Answer, moved

TEXT = words(1, 400)
MENU = f"<nav>{words(2, 900)}</nav><footer>{words(3, 900)}</footer>"
SORRY = "We looked everywhere, and there is nothing at this address."


def texts(**by_name):
    return linked({f"/{name}": page(title=name, text=text) for name, text in by_name.items()})


def copies(*addresses, head=""):
    return linked(dict.fromkeys(addresses, page(head=head)))


def unstructured(text):
    return f"<title>Acme</title><div>{words(4, 600)}</div><div>{text}</div>"


def encoded(text, encoding, label):
    return Answer(page(text=text).encode(encoding), type=f"text/html; charset={label}" if label else "text/html")


CASES = [
    hit(
        "content_duplicate_exact",
        "a nonce in the markup",
        linked(many(2, lambda path: page(f'<script nonce="{path}">"{path}"</script>', text=TEXT))),
        "high",
        ["/n0", "/n1"],
        others=[f"{SITE}/n1"],
    ),
    trap("content_duplicate_exact", "under 20 words", texts(a=words(1, 17), b=words(1, 17))),
    trap("content_duplicate_exact", "shells", linked(many(2, lambda path: shell()))),
    trap(
        "content_duplicate_exact", "another locale", linked({"/a": page(text=TEXT), "/b": page(text=TEXT, lang="fr")})
    ),
    trap("content_duplicate_exact", "URL variants", copies("/a", "/a/")),
    hit(
        "content_duplicate_near",
        "one cluster",
        texts(a=TEXT + " one", b=TEXT + " two", c="three " + TEXT),
        "medium",
        "/a",
        count=3,
    ),
    trap("content_duplicate_near", "four fifths alike", texts(a=f"{TEXT} {words(2, 50)}", b=f"{TEXT} {words(3, 50)}")),
    trap("content_duplicate_near", "under 50 words", texts(a=words(1, 45), b=words(1, 46))),
    trap("content_duplicate_near", "boilerplate", linked(many(2, lambda path: page(path, after=MENU)))),
    trap(
        "content_duplicate_near",
        "product variants",
        linked({path: page(path, text=TEXT) for path in ("/shirt?color=red", "/shirt?color=blue", "/shirt-red-xl")}),
    ),
    trap("content_duplicate_near", "exact copies", texts(a=TEXT, b=TEXT)),
    hit(
        "thin_content",
        "menus and scripts are not text",
        page(f"<script>{TEXT}</script><aside>{TEXT}</aside>", text="я" * 289, after=MENU),
        "medium",
        characters=299,
    ),
    hit(
        "thin_content",
        "the owner's threshold",
        {"/": page(anchors("/p"), text=TEXT), "/p": page()},
        "medium",
        options={"thin_content_threshold": 1000},
    ),
    trap("thin_content", "at the threshold", page(text="a" * 290)),
    trap("thin_content", "error pages", linked({"/a": Answer("Gone", 404), "/b": "<title>Not found</title>Gone"})),
    trap("thin_content", "noindex", page(head=NOINDEX, text="")),
    trap("thin_content", "forwarding notice", page(head=refresh("5; url=/"), text="We have moved.")),
    hit(
        "soft_404",
        "the site's not-found page",
        {"/p": page(text=SORRY), "*": Answer(page(text=SORRY), 404)},
        "high",
        problem="same_as_missing_page",
    ),
    hit(
        "soft_404",
        "it repeats the path",
        {"*": lambda request: unstructured(f"No {request.url} here")},
        "high",
        problem="same_as_missing_page",
    ),
    *(
        hit("soft_404", title, page(title=title, text=SORRY), "high", problem="not_found_title")
        for title in (
            "404",
            "Page not found | Acme",
            "Error 404 – Not Found",
            "Oops! That page can’t be found.",
            "Страница не найдена",
        )
    ),
    hit(
        "soft_404",
        "a long brand",
        {
            "/": page(anchors("/p"), title="The Acme Solar Panel Shop"),
            "/p": page(title="Not found - The Acme Solar Panel Shop", text=SORRY),
        },
        "high",
    ),
    trap(
        "soft_404",
        "articles about 404s",
        linked(
            {
                "/a": page(title="404: how to fix this error", text=SORRY),
                "/b": page(title="404 Not Found", text=TEXT),
                "/c": page(title="Peugeot 404", text=SORRY),
            }
        ),
    ),
    trap("soft_404", "mostly template", {"/p": unstructured(words(5, 30)), "*": Answer(unstructured("Nothing"), 404)}),
    hit("missing_pages_return_200", "any path", {"*": page()}, "high", "/", status=200),
    hit("missing_pages_return_200", "by way of home", {"*": moved("/")}, "high", "/", target=f"{SITE}/"),
    trap("missing_pages_return_200", "login wall", {"*": page("<input type='password'>")}),
    trap("missing_pages_return_200", "sent to the login", {"*": moved("/login", 302), "/login": page()}),
    trap(
        "missing_pages_return_200", "noindex by script", {"*": shell(script="if (!found) robots.content = 'noindex'")}
    ),
    trap(
        "missing_pages_return_200",
        "one of the two",
        {"*": lambda request: page() if request.url.endswith(".html") else None},
    ),
    hit("content_needs_javascript", "empty root", shell(), "medium", words=0),
    trap(
        "content_needs_javascript",
        "rendered on the server",
        page('<div id="app"></div><script src="/app.js"></script>'),
    ),
    trap("content_needs_javascript", "no scripts", '<div id="root"></div>'),
    hit(
        "content_placeholder",
        "dummy text",
        page("<p>Lorem <b>ipsum</b> dolor sit amet"),
        "medium",
        problem="lorem_ipsum",
        text="Lorem ipsum dolor",
    ),
    hit(
        "content_placeholder", "trace", page("Traceback (most recent call last): File"), "medium", problem="stack_trace"
    ),
    hit(
        "content_placeholder",
        "a warning above the page",
        "<b>Warning</b>:  Undefined variable in <b>/srv/a.php</b> on line <b>3</b>" + page(),
        "medium",
        problem="stack_trace",
    ),
    hit(
        "content_placeholder",
        "template",
        page("Hello {{ user.name }} <code>{{ a }}</code>"),
        "medium",
        problem="template",
        text="{{ user.name }}",
    ),
    trap(
        "content_placeholder",
        "code and pre",
        page("<code>{{ a }}</code><pre>Traceback (most recent call last):</pre>", after="<pre>Lorem ipsum dolor</pre>"),
    ),
    trap(
        "content_placeholder",
        "not shown",
        page('<div hidden>{{ a }}</div><p style="display:none">{% if b %}</p>', title="{{ title }}"),
    ),
    trap("content_placeholder", "filled in by the browser", page("<p v-cloak>{{ a }}</p>")),
    *(
        hit("url_variant_duplicate", copy, copies("/a/", copy), "medium", copy, group=f"{SITE}/a/")
        for copy in ("/A/", "/a/index.html", "/a/?utm_source=x")
    ),
    hit("url_variant_duplicate", "slash", copies("/a", "/a/"), "medium", "/a/"),
    trap("url_variant_duplicate", "canonicalised", copies("/a", "/a/", head=canonical("/a"))),
    trap("url_variant_duplicate", "another text", linked({"/a": page("1"), "/A": page("2")})),
    trap("url_variant_duplicate", "only escapes differ", copies("/~a", "/%7Ea")),
    hit("encoding_broken", "not UTF-8", encoded("café", "latin-1", "utf-8"), "medium", encoding="utf-8", count=1),
    hit("encoding_broken", "replacement characters", page("\ufffd" * 3), "medium", count=3),
    trap("encoding_broken", "windows-1251", encoded("Солнечные панели", "cp1251", "windows-1251")),
    trap("encoding_broken", "BOM before header", encoded("Солнечные панели", "utf-16", "utf-8")),
    trap(
        "encoding_broken",
        "header before meta",
        Answer(page("Панели", '<meta charset="utf-8">').encode("cp1251"), type="text/html; charset=windows-1251"),
    ),
    trap("encoding_broken", "shown on purpose", page("\ufffd\ufffd <code>\ufffd\ufffd\ufffd</code>")),
]


@each(CASES)
def test_case(web, case):
    case.verify(web)
