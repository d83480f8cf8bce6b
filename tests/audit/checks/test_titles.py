from support.audits import SITE
from support.cases import (
    NOINDEX,
    canonical,
    each,
    hit,
    linked,
    many,
    shell,
    trap,
)
from support.pages import page

TITLE = "Solar panels for sheds"
NO_H1 = page().replace("h1>", "p>")


def twins(first, second, **changes):
    return linked({first: page("1", title=TITLE), second: page("2", title=TITLE, **changes)})


CASES = [
    hit("title_missing", "blank", page(title=" \n"), "high"),
    hit(
        "title_missing",
        "only an icon's",
        page("<svg><title>Icon</title></svg>", title="").replace("<title></title>", ""),
        "high",
    ),
    hit("title_missing", "a counter reads it", page("<script>send(document.title)</script>", title=""), "high"),
    trap("title_missing", "set by script", page("<script>document.title = 'Shop'</script>", title="")),
    trap("title_missing", "not indexable", page(head=NOINDEX, title="")),
    hit("title_multiple", "two", page(head="<title>Second</title>", title=TITLE), "medium", titles=[TITLE, "Second"]),
    trap("title_multiple", "SVG", page("<svg><title>Icon</title></svg>")),
    hit(
        "duplicate_meta",
        "title",
        linked({"/a": page(title=TITLE), "/b": page(title=" SOLAR  panels for sheds")}),
        "medium",
        ["/a", "/b"],
        field="title",
        others=[f"{SITE}/b"],
    ),
    hit(
        "duplicate_meta",
        "description",
        linked(many(2, lambda path: page(path, description=TITLE))),
        "low",
        ["/n0", "/n1"],
        field="description",
    ),
    trap("duplicate_meta", "another locale", twins("/a", "/b", lang="en-GB")),
    trap("duplicate_meta", "another city", twins("/omsk/a", "/tver/a"), segment=r"test/(\w+)/"),
    trap("duplicate_meta", "pagination", twins("/list", "/list?page=2")),
    trap(
        "duplicate_meta",
        "alternates",
        twins("/a", "/b", head=f'<link rel="alternate" hreflang="en-US" href="{SITE}/a">'),
    ),
    trap("duplicate_meta", "blanks", linked(many(2, lambda path: page(path, title="", description="")))),
    trap("duplicate_meta", "generated", twins("/a", "/filter/red"), filter_urls="/filter/"),
    trap("duplicate_meta", "canonicalised", twins("/a", "/b", head=canonical("/a"))),
    *(
        hit("title_placeholder", title, page(title=title), "medium", title=title)
        for title in ("Untitled", "HOME", "undefined", "{{ page.title }} | Shop")
    ),
    trap(
        "title_placeholder",
        "part of the title",
        linked({"/a": page(title="Home insurance"), "/b": page(title="Untitled Goose Game")}),
    ),
    trap("title_placeholder", "about templates", page("<code>${name}</code>", title="What ${name} means")),
    hit("title_too_long", "61", page(title="a" * 61), "low", characters=61),
    trap("title_too_long", "60 characters, more bytes", page(title="я&amp;" * 30)),
    hit("title_too_short", "14", page(title="Solar products"), "low", characters=14),
    trap("title_too_short", "15", page(title="Solar equipment")),
    trap("title_too_short", "CJK", page(title="太陽光パネル")),
    trap(
        "title_too_short",
        "brand",
        linked(
            {"/a": page(title="Site"), "/b": page(head='<meta property="og:site_name" content="Acme">', title="ACME")}
        ),
    ),
    hit("description_missing", "blank", page(description=" "), "low"),
    hit(
        "description_missing",
        "only for sharing",
        page().replace('name="description"', 'property="og:description"'),
        "low",
    ),
    trap("description_missing", "upper case", page().replace('"description"', '"Description"')),
    hit(
        "description_multiple",
        "two",
        page(head='<meta name="description" content="Two">', description="One"),
        "low",
        descriptions=["One", "Two"],
    ),
    trap(
        "description_multiple",
        "repeat and og",
        page(
            head='<meta name="description" content="One"><meta property="og:description" content="Two">',
            description="One",
        ),
    ),
    *(hit("description_length", str(size), page(description="a" * size), "low", characters=size) for size in (49, 161)),
    trap(
        "description_length",
        "limits and blank",
        linked({f"/s{size}": page(description="é" * size) for size in (0, 50, 160)}),
    ),
    hit("h1_missing", "none", NO_H1, "medium"),
    hit("h1_missing", "empty", page(h1='<img alt="">'), "medium"),
    trap("h1_missing", "script-rendered", shell()),
    trap(
        "h1_missing",
        "logo",
        linked({"/a": page(h1='<a href="/"><img alt="Acme"></a>'), "/b": page(h1="<svg><title>Acme</title></svg>")}),
    ),
    hit("heading_structure", "several", page("<h1>More</h1>"), "low", problem="several_h1", count=2),
    hit("heading_structure", "skipped", page("<h3>Small</h3>"), "low", problem="skipped_level", line=9),
    trap(
        "heading_structure",
        "the template's own",
        page(after="<nav><h4>Menu</h4></nav><div hidden><h6>Search</h6></div>"),
    ),
    trap("heading_structure", "going back up", page("<h2>a</h2><h3>b</h3><h4>c</h4><h2>d</h2>")),
]


@each(CASES)
def test_case(web, case):
    case.verify(web)
