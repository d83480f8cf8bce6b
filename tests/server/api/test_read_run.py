from support.audits import SITE
from support.service import statuses


def test_roles(service):
    assert service.by_role("GET", f"/runs/{service.crawl().id}") == statuses(200)
    assert service.call("GET", "/runs/99").status_code == 404


def test_it_is_the_run_that_the_command_printed(service, linkproof):
    printed = linkproof("audit", SITE, "--json").json["run"]
    assert printed.items() <= service.get(f"/runs/{printed['id']}").items()
