"""The HTTP status of each error that the use cases raise."""

from linkproof.errors import (
    ConflictError,
    DeniedError,
    InputError,
    LinkproofError,
    NotFoundError,
    RefusedError,
    ThrottledError,
)

_STATUSES: dict[type, int] = {
    DeniedError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    RefusedError: 409,
    InputError: 422,
    ThrottledError: 429,
}


def status_of(error: LinkproofError) -> int:
    return next((_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), 503)
