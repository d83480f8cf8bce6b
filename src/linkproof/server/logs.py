"""Logs go to standard error, in English, a line each."""

import logging


def start() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("linkproof").setLevel(logging.INFO)
    # Its warnings are the paths of refused requests, and the first administrator's link is such a path.
    logging.getLogger("django.request").setLevel(logging.ERROR)
    logging.getLogger("django.security.csrf").setLevel(logging.ERROR)
    # `engine` says that in one line.
    logging.getLogger("dbos").addFilter(lambda record: not record.getMessage().startswith("DBOS failed to launch"))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
