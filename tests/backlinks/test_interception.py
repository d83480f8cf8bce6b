"""Something between us and the sites answers their plain HTTP requests."""

import itertools
from urllib.parse import quote

import pytest

from linkproof.backlinks import Order, Settings, check
from support.pages import page, words
from support.web import Answer, delayed, moved, sequence

TARGET, CONTROL = "https://shop.test/kettles", "http://shop.test/kettles"
POSTS = [f"http://{name}.test/post" for name in ("blog", "news", "other")]
LOGIN = "http://portal.test/login"
TEXT = f"Welcome to the hotel. Accept the terms to go online. {words(1)}"
_tickets = itertools.count()


def inline(request):
    return page(text=f"{TEXT} You asked for {request.url} with ticket A{next(_tickets)}.")


def redirect(request):
    return inline(request) if request.url.startswith(LOGIN) else moved(f"{LOGIN}?to={quote(request.url)}", 302)


def refresh(request):
    return inline(request) if request.url == LOGIN else f'<meta http-equiv="refresh" content="0;url={LOGIN}">'


def to_an_error(request):
    return Answer(status=404) if request.url == LOGIN else moved(LOGIN, 302)


def reasons(sources, settings=None, target=TARGET):
    return [" ".join(link.reasons) for link in check(sources, Order(target=target), settings).links]


@pytest.mark.parametrize("portal", [inline, redirect, refresh, to_an_error])
@pytest.mark.parametrize("target", [TARGET, CONTROL, "shop.test/*"])
def test_one_page_is_enough_if_the_buyers_own_gets_the_same_answer(web, portal, target):
    web.otherwise = portal
    assert reasons(POSTS[:1], target=target) == ["intercepted"]


@pytest.mark.parametrize("portal", [inline, redirect])
def test_a_filter_that_spares_the_buyer_shows_by_its_crowd(web, portal):
    web.otherwise = portal
    web.update({CONTROL: moved(TARGET), "http://cdn.test/own": page("Its own words")})
    assert reasons([*POSTS, "http://cdn.test/own"]) == [*["intercepted"] * 3, "no_link"]
    assert reasons(POSTS[:2]) == ["no_link"] * 2
    assert (web.hits(TARGET), web.hits(CONTROL)) == (2, 2)


def test_an_address_without_a_scheme_falls_back_into_the_portal(web):
    web.otherwise = inline
    assert reasons(["uncertified.test/post"]) == ["intercepted"]


@pytest.mark.parametrize(
    ("sources", "answer", "expected"),
    [
        ([url.replace("http", "https") for url in POSTS], page(), "no_link"),
        (POSTS, lambda request: page() if "https" in request.url else moved(f"https{request.url[4:]}"), "no_link"),
        ([f"http://{name}.blog.test/" for name in "abc"], page(), "no_link"),
        (POSTS, lambda request: page(text=f"今天的新闻：{chr(0x4E00 + ord(request.url[7]))}。" * 40), "no_link"),
        (POSTS, Answer(status=404), "page_gone"),
        (POSTS, moved(TARGET), "via_redirect"),
    ],
)
def test_what_sites_really_have_in_common_is_believed(web, sources, answer, expected):
    web[CONTROL], web.otherwise = Answer(status=404), answer
    assert reasons(sources) == [expected] * 3


@pytest.mark.parametrize("portal", [inline, redirect])
def test_a_link_to_the_buyers_old_address_is_not_judged_through_a_portal(web, portal):
    old, post = "http://shop.test/old", "https://blog.test/post"
    web[post], web.otherwise = page(f'<a href="{old}">kettles</a>'), portal
    assert reasons([post]) == ["intercepted"]
    web.update({CONTROL: moved(TARGET), old: page("Mugs")})
    assert reasons([post]) == ["wrong_target"]


def test_a_portal_confirms_nothing(web):
    web.update({POSTS[0]: sequence(page(), inline), CONTROL: sequence(moved(TARGET), inline)})
    (link,) = check(POSTS[:1], Order(target=TARGET), Settings(confirm=True)).links
    assert (link.reasons, link.confirmed) == (("no_link",), False)


def test_a_run_stopped_before_it_could_tell_accuses_nobody(web):
    web.update({POSTS[0]: inline, CONTROL: delayed(2, inline)})
    report = check(POSTS[:1], Order(target=TARGET), stop=lambda: web.hits(CONTROL) > 0)
    assert (report.links, report.summary.unchecked) == ([], 1)


def test_the_summary_says_what_to_do(run, web):
    web.otherwise = redirect
    assert "answered for 3 pages. Sign in to this network" in run("\n".join(POSTS), "--target", TARGET).out
