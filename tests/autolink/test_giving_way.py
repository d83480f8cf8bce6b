from linkproof.store import database
from support.audits import SITE, serve
from support.pages import anchors, page


def test_suggestions_send_no_request_while_a_crawl_runs(web, linkproof):
    serve(web, {"/": page(anchors("/a")), "/a": page(h1="Heat pumps")})
    linkproof("audit", SITE, "--json")
    web.log.clear()
    with database.opened():
        from linkproof.store import ownership, sites

        with ownership.claim(sites.require(SITE)):
            assert "crawl" in linkproof("autolink", "suggest", "--site", SITE, code=6).err
    assert not web.log
    linkproof("autolink", "suggest", "--site", SITE)
    assert web.log
