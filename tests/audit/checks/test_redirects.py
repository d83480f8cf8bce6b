from datetime import UTC, datetime, timedelta

import pytest

from support.audits import SITE
from support.cases import (
    after,
    canonical,
    each,
    hit,
    hops,
    linked,
    many,
    refresh,
    run,
    status,
    trap,
)
from support.pages import anchors, page
from support.web import HANG_UP, Answer, moved

WWW, HOME = "https://www.site.test/", page(anchors("/p"))


def cookie_gate(request):
    return page() if "seen" in request.headers.get("cookie", "") else moved("/set", 302)


BOUNCE = {"/p": cookie_gate, "/set": moved("/p", 302, ["Set-Cookie: seen=1"])}

CASES = [
    hit(
        "redirect_loop",
        "two URLs",
        {"/p": moved("/q"), "/q": moved("/p")},
        "critical",
        chain=[f"{SITE}/p", f"{SITE}/q", f"{SITE}/p"],
    ),
    hit("redirect_loop", "to itself", moved("/p"), "critical"),
    hit(
        "redirect_loop",
        "entered at both ends",
        linked({"/p": moved("/q"), "/q": moved("/p")}),
        "critical",
        ["/p", "/q"],
    ),
    trap("redirect_loop", "cookie bounce", BOUNCE),
    trap("redirect_loop", "bounce whose other half is linked", linked(BOUNCE)),
    hit("redirect_too_many_hops", "eleven", hops(11), "high", unasked=["/end"]),
    trap("redirect_too_many_hops", "ten", hops(10)),
    hit("redirect_broken", "no Location", status(302), "high", status=302),
    hit("redirect_broken", "unusable Location", moved("http://[x"), "high", status=301),
    trap("redirect_broken", "relative", {"/p": moved("q"), "/q": page()}),
    trap("redirect_broken", "ends in 404", moved("/gone")),
    trap("redirect_broken", "to an e-mail address", moved("mailto:shop@site.test", 302)),
    hit(
        "redirect_chain",
        "two hops",
        hops(2),
        "medium",
        chain=[f"{SITE}/p", f"{SITE}/hop1", f"{SITE}/end"],
        final=f"{SITE}/end",
    ),
    hit("redirect_chain", "ten hops", hops(10, 302), "medium", statuses=[302] * 10),
    trap("redirect_chain", "one hop", hops(1)),
    trap("redirect_chain", "cookie bounce", BOUNCE),
    trap(
        "redirect_chain",
        "only our probe starts it",
        {"/p": page(), "http://www.site.test/": moved(WWW), WWW: moved(f"{SITE}/")},
    ),
    *(
        hit("link_to_redirect", str(code), hops(1, code), "low", status=code, final=f"{SITE}/end")
        for code in (301, 308)
    ),
    trap(
        "link_to_redirect",
        "affiliate",
        {"/p": page(anchors("/go/shop")), "/go/shop": moved("https://shop.test/"), "https://shop.test/": page()},
    ),
    trap(
        "link_to_redirect",
        "language chooser",
        {
            "/p": page(anchors("/choose-language", "/?lang=fr")),
            "/choose-language": moved("/fr/"),
            "/?lang=fr": moved("/fr/"),
            "/fr/": page(),
        },
    ),
    trap("link_to_redirect", "temporary", hops(1, 302)),
    *(
        hit("redirect_temporary", str(code), hops(1, code), "low", status=code, target=f"{SITE}/end")
        for code in (302, 303, 307)
    ),
    trap("redirect_temporary", "login", {"/p": moved("/login?next=/p", 302), "/login?next=/p": page()}),
    trap("redirect_temporary", "geography", {"/p": moved("/en-gb/p", 302), "/en-gb/p": page()}),
    trap("redirect_temporary", "to a country's home", {"/p": moved("/us/", 302), "/us/": page()}),
    trap("redirect_temporary", "experiment", {"/p": moved("/p?variant=b", 302), "/p?variant=b": page()}),
    hit("redirect_meta_refresh", "instant", page(head=refresh("0; url=/")), "low", target=f"{SITE}/", seconds=0),
    hit(
        "redirect_meta_refresh",
        "delayed header",
        Answer(page(), headers=["Refresh: 5; url=/"]),
        "medium",
        seconds=5,
        line=None,
    ),
    trap("redirect_meta_refresh", "noscript", page(head=f"<noscript>{refresh('0; url=/')}</noscript>")),
    trap(
        "redirect_meta_refresh",
        "reload",
        linked({"/a": page(head=refresh("30")), "/b": page(head=refresh("30; url=/b"))}),
    ),
    hit("redirect_mass_to_home", "five", linked(many(5, lambda path: moved("/"))), "medium", "/", count=5),
    hit(
        "redirect_mass_to_home",
        "known URLs",
        many(5, lambda path: moved("/")),
        "medium",
        "/",
        options={"known_urls": tuple(many(5))},
    ),
    trap("redirect_mass_to_home", "four", linked(many(4, lambda path: moved("/")))),
    trap(
        "redirect_mass_to_home",
        "aliases",
        linked(
            dict.fromkeys(
                ["/index.html", "/index.php", "/en", "/en/", "/en-us/", "/fr/index.html", "/home"], moved("/")
            )
        ),
    ),
    hit("host_variant_not_redirected", "www", {"/": HOME, WWW: HOME}, "high", WWW, target=f"{SITE}/"),
    hit("host_variant_not_redirected", "http", {"/": HOME, "http://site.test/": HOME}, "high", "http://site.test/"),
    hit(
        "host_variant_not_redirected",
        "redirects within itself",
        {"/": HOME, WWW: moved("/en/"), WWW + "en/": HOME},
        "high",
        WWW,
    ),
    hit(
        "host_variant_not_redirected",
        "canonicalises",
        {WWW: page(head=canonical(f"{SITE}/"))},
        "low",
        WWW,
        canonical=f"{SITE}/",
    ),
    trap("host_variant_not_redirected", "redirects", {WWW: moved(f"{SITE}/")}),
    trap("host_variant_not_redirected", "another site", {WWW: page("Something else")}),
    trap("host_variant_not_redirected", "does not answer", {WWW: HANG_UP}),
]


@each(CASES)
def test_case(web, case):
    case.verify(web)


@pytest.mark.parametrize(
    ("days", "target", "severity"), [(29, "/end", "low"), (30, "/end", "medium"), (30, "/other", "low")]
)
def test_a_temporary_redirect_that_stays_the_same_becomes_medium(web, days, target, severity):
    previous = after(run(web, hops(1, 302)))
    (earlier,) = [issue for issue in previous.issues.values() if issue.type == "redirect_temporary"]
    earlier.details["since"] = (datetime.now(UTC) - timedelta(days=days)).date().isoformat()
    report = run(web, {"/p": moved(target, 302), target: page()}, previous)
    assert [issue.severity for issue in report.issues if issue.type == "redirect_temporary"] == [severity]
