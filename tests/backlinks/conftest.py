from pathlib import Path

import pytest

from support.pages import page

TARGET = "https://shop.test/kettles"


@pytest.fixture
def web(web):
    web[TARGET] = page()
    return web


@pytest.fixture
def run(linkproof, web):
    """Runs the command on a file with this content."""

    def run(content, *flags, name="order.txt", code=0):
        Path(name).write_text(content, encoding="utf-8")
        return linkproof("backlinks", "-i", name, *flags, code=code)

    return run
