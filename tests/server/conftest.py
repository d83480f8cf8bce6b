import pytest

from linkproof.store import database

# So that these tests can import models at their top. Each then connects to a database of its own.
database._set_up({"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"})


@pytest.fixture
def service(web, request):
    """The service in this process, with one site and a user for each role. `any_database` chooses its database."""
    from support.service import Service

    if "any_database" in request.fixturenames:
        request.getfixturevalue("any_database")
    with database.opened():
        yield Service(web)


@pytest.fixture
def launch(tmp_path):
    """Starts `linkproof serve` or `linkproof worker`, and kills what is left of them afterwards."""
    from support.service import Process

    started = []

    def start(*arguments, **environment):
        started.append(Process(tmp_path / f"{len(started)}.log", arguments, environment))
        return started[-1].ready()

    yield start
    for process in started:
        process.kill()
