"""The one-time link with which the first administrator is made. It lives as long as this process."""

import secrets
import threading

from django.utils.crypto import constant_time_compare

from linkproof.errors import NotFoundError
from linkproof.i18n import _
from linkproof.store import accounts
from linkproof.store.models import User
from linkproof.store.roles import Role

_open: set[str] = set()
_using = threading.Lock()


def invite() -> str | None:
    """The secret of a new link, or None if there is an administrator."""
    if accounts.has_administrator():
        return None
    _open.add(secret := secrets.token_urlsafe(32))
    return secret


def require(secret: str) -> None:
    if not any(constant_time_compare(secret, known) for known in list(_open)) or accounts.has_administrator():
        raise NotFoundError(_("This link is no longer valid."))


def accept(secret: str, name: str, password: str) -> User:
    with _using:
        require(secret)
        user = accounts.add(name, Role.ADMIN, password)
        _open.clear()
    return user
