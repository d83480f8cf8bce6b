"""A real `linkproof serve`, with its worker, in Chromium."""

import subprocess
import threading
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.campaigns import WALL, post
from support.commands import LINKPROOF
from support.pages import page
from support.service import PASSWORD, Process


@pytest.fixture
def tab(browser, tmp_path):
    add = [LINKPROOF, "user", "add", "admin", "--role", "admin", "--password-stdin"]
    subprocess.run(add, input=PASSWORD, text=True, check=True, capture_output=True)
    server, context, errors = Process(tmp_path / "serve.log", ["serve"], {}), browser.new_context(), []
    try:
        context.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        tab = context.new_page()
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        tab.goto(f"{server.ready().origin}/login")
        tab.locator("[name=name]").fill("admin")
        tab.locator("[name=password]").fill(PASSWORD)
        tab.keyboard.press("Enter")
        yield tab
    finally:
        context.close()
        server.kill()
    assert (errors, "Traceback" in server.log) == ([], False)


def test_from_upload_to_claim(tab, web):
    def press(name, role="button"):
        tab.get_by_role(role, name=name, exact=True).click()

    target, released = web.local("shop", "/solar"), threading.Event()
    good, bad, walled = (web.local(name, "/post") for name in ("good", "bad", "walled"))
    web.update({target: page(), good: post(href=target), bad: post(rel="nofollow", href=target)})
    web[walled] = lambda request: released.wait(60) and WALL
    lines = ["Live URL,Anchor,Price,Login", *(f"{url},solar kit,80 €,hunter2" for url in (good, bad, walled))]
    Path("march.csv").write_text("\n".join(lines))

    press("Backlinks", "link")
    tab.get_by_label("The vendor's file").set_input_files("march.csv")
    press("Upload")
    expect(tab.get_by_role("row").filter(has_text="Live URL")).to_contain_text(good)
    assert "hunter2" not in tab.content()
    tab.get_by_label("Target").fill("not a page")
    tab.get_by_label("Allow private addresses").check()
    press("Check these links")
    expect(tab.get_by_role("alert")).to_contain_text("not a usable target")
    tab.get_by_label("Target").fill(target)
    press("Check these links")

    expect(tab.locator("[data-live]")).to_contain_text("2 / 3")
    released.set()
    with tab.expect_download() as started:
        press("Download the claim", "link")
    message = zipfile.ZipFile(started.value.path()).read("claim.md").decode()
    assert (bad in message, good in message, walled in message, "80.00 EUR" in message) == (True, False, False, True)

    tab.get_by_label("Verdict").select_option("defective")
    press("Filter")
    expect(tab.locator("tbody tr")).to_have_count(1)
    press(bad, "link")
    expect(tab.locator("code")).to_contain_text('rel="nofollow"')
    press("Retire")
    expect(tab.get_by_role("group", name="Timeline")).to_contain_text("Retired")

    press("Links", "link")
    press(walled, "link")
    press("The link is there")
    expect(tab.get_by_role("group", name="Timeline")).to_contain_text("OK, admin")

    web[good] = post("casino", href=target)
    press("Check now")
    expect(tab.get_by_role("link", name="Download the claim")).to_be_visible()
    press("Changes", "link")
    expect(tab.get_by_role("group", name="Changes")).to_contain_text("“solar kit” became “casino”")
