import pytest

from linkproof.store import database
from support.campaigns import Desk

# The test modules import models, which takes settings. No test uses this database.
database._set_up({"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"})


@pytest.fixture
def desk(web, request):
    """On SQLite or, for a test that also takes `any_database`, on each kind."""
    if "any_database" in request.fixturenames:
        request.getfixturevalue("any_database")
    with database.opened():
        yield Desk(web)
