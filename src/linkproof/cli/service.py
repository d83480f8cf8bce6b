"""What `serve` and `worker` share."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from linkproof.server import logs


@contextmanager
def as_service() -> Iterator[None]:
    """Log to standard error, and take Ctrl-C or SIGTERM as the normal way to end."""
    logs.start()
    for which in (signal.SIGINT, signal.SIGTERM):
        signal.signal(which, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield
