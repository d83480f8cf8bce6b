"""Shorthands for tests that audit a site on the `web` fixture."""

import time

SITE = "https://site.test"


def serve(web, pages, origin=SITE):
    web.update({origin + path: answer for path, answer in pages.items()})


def of_type(issues, kind, field="state"):
    """One field of each JSON issue of a type, by its path."""
    return {issue["url"].removeprefix(SITE): issue[field] for issue in issues if issue["type"] == kind}


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
