"""A second audit downloads only what changed, and finds what a fresh one would."""

import zlib

import pytest

from support.audits import SITE, serve
from support.pages import anchors, page
from support.web import Answer

LONG_AGO = "Wed, 01 Jan 2020 00:00:00 GMT"
PATHS = [f"/{number}" for number in range(70)]


class Server:
    """Answers 304 as a web server does. `honest` says whether its ETag follows the content."""

    def __init__(self, web):
        self.pages = {"/": page(anchors(*PATHS)), **{path: page(path + anchors("/gone#x", "/#y")) for path in PATHS}}
        self.honest, self.headers, self.on_304, self.sent = True, {}, True, []
        serve(web, dict.fromkeys(self.pages, self.answer))

    def answer(self, request):
        path = request.url.removeprefix(SITE)
        tag = f'"{zlib.crc32(self.pages[path].encode()) if self.honest else 1}"'
        own = [f"ETag: {tag}", f"Last-Modified: {LONG_AGO}"]
        if (request.headers.get("if-none-match"), request.headers.get("if-modified-since")) == (tag, LONG_AGO):
            return Answer(status=304, headers=own + self.headers.get(path, []) * self.on_304)
        self.sent.append(path)
        return Answer(self.pages[path], headers=own + self.headers.get(path, []))


@pytest.fixture
def server(web):
    return Server(web)


@pytest.fixture
def again(server, linkproof):
    """Audits, checks the result against a fresh audit's, and returns the pages that were downloaded."""

    def findings(*flags):
        server.sent.clear()
        issues = linkproof("audit", SITE, "--json", "--skip", "page_became_non_indexable", *flags).json["issues"]
        return [{**issue, "state": None} for issue in issues]

    def audit(*flags):
        assert findings("--no-history") == findings(*flags)
        return list(server.sent)

    return audit


def test_only_changed_pages_and_a_sample_are_downloaded(server, again, any_database):
    assert len(again()) == 71
    assert len(again()) == 3
    server.pages["/5"] = page(anchors("/another"), title="")
    sent = again("--resume")  # the last crawl ended, so there is nothing to resume
    assert "/5" in sent
    assert len(sent) <= 4


def test_a_server_whose_validators_lie(server, again):
    server.honest = False
    again()
    server.pages.update({path: page(path) for path in PATHS})
    assert sorted(again()) == sorted(["/", *PATHS])


def test_a_header_added_to_one_page(server, again):
    again()
    server.headers["/5"] = ["X-Robots-Tag: noindex"]
    assert "/5" in again()


def test_a_header_that_the_server_leaves_out_of_its_304s(server, again):
    server.on_304 = False
    again()
    server.headers = {path: ["X-Robots-Tag: noindex"] for path in PATHS}
    assert len(again()) == 71
