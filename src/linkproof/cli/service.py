"""What `serve` and `worker` share."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from linkproof.server import logs

_ENDING_SECONDS = 30


def _end(*_received: object) -> None:
    # While the database is down, DBOS's threads retry for ever and would keep the process alive.
    deadline = threading.Timer(_ENDING_SECONDS, os._exit, [1])
    deadline.daemon = True
    deadline.start()
    raise KeyboardInterrupt


@contextmanager
def as_service() -> Iterator[None]:
    """Log to standard error, and take Ctrl-C or SIGTERM as the normal way to end."""
    logs.start()
    for which in (signal.SIGINT, signal.SIGTERM):
        signal.signal(which, _end)
    with suppress(KeyboardInterrupt):
        yield
