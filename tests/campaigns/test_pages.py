"""The admin pages without a browser: who sees which control, and text that stays text."""

import pytest

from linkproof.backlinks import Placement
from linkproof.store import accounts
from support.campaigns import WALL, A, B, post
from support.service import PASSWORD

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def paths(service, desk, web):
    web[B] = WALL
    desk.deliver(Placement(A, vendor=MARKUP), B, f"javascript:{MARKUP}", name=MARKUP, file=MARKUP, anchors=[MARKUP])
    desk.check(0)
    web[A] = post(MARKUP.replace("<", "&lt;"))
    desk.check(1, claim="en")
    root = f"/campaigns/{desk.campaign.id}/"
    return [
        root + rest for rest in ("", "changes", "deliveries", *(f"links/{n.id}" for n in desk.campaign.links.all()))
    ]


def visitor(service, role):
    accounts.set_password(service.users[role], PASSWORD)
    client = service.browser()
    client.handler.enforce_csrf_checks = False
    assert client.post("/login", {"name": role, "password": PASSWORD}).status_code == 302
    return client


def test_markup_stays_text_and_an_editor_gets_no_control(service, desk, paths):
    editor = visitor(service, "editor")
    for path in ["/campaigns", *paths]:
        html = editor.get(path).content.decode()
        assert "&lt;img src=x" in html and "<img src=x" not in html and 'href="javascript' not in html
        assert html.count('<form method="post"') == 2 and 'type="file"' not in html  # logging out, and the language
    root, link = paths[0], f"{paths[0]}links/{desk.link(B).id}"
    for path, sent in [(f"{root}check", {}), (f"{root}settings", {"retired": "yes"}), (link, {"verdict": "ok"})]:
        assert editor.post(path, sent).status_code == 403


def test_another_sites_manager_finds_nothing(service, paths):
    outsider = visitor(service, "outsider")
    assert "&lt;img" not in outsider.get("/campaigns").content.decode()
    for path in [*paths, *(paths[0] + rest for rest in ("claim", "progress", "settings"))]:
        assert outsider.get(path).status_code == 404
    assert service.browser().get(f"{paths[0]}claim").status_code == 302


def test_a_manager_changes_the_schedule_and_not_the_private_addresses(service, desk, paths):
    manager, settings = visitor(service, "manager"), f"{paths[0]}settings"
    assert manager.post(settings, {"schedule": "weekly", "allow_private": "on"}).status_code == 403
    assert "cron expression such as" in manager.post(settings, {"schedule": "often"}).content.decode()
    manager.post(settings, {"schedule": "monthly"})
    desk.campaign.refresh_from_db()
    assert (desk.campaign.schedule, desk.campaign.allow_private) == ("monthly", False)
    assert "Choose a file." in manager.post("/campaigns/uploads", follow=True).content.decode()
