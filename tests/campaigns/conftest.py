import pytest

from support.campaigns import Desk


@pytest.fixture
def desk(web, opened_database):
    return Desk(web)
