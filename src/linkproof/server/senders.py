"""The two ways out: a signed POST, and mail."""

import hashlib
import hmac
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import msgspec
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from linkproof import __version__, urls
from linkproof.net import Client, Read, Request
from linkproof.store import config
from linkproof.store.models import Message, Site

TIMEOUT_SECONDS = 10


class Refusal(NamedTuple):
    #: For the log, so it never holds the address, which may be a secret.
    reason: str
    #: The receiver is up, and objects to this message alone.
    of_message: bool = False


Send = Callable[[Message], Refusal | None]


@contextmanager
def webhook(site: Site, address: str, stop: Callable[[], bool]) -> Iterator[Send]:
    key = (config.value(site, "webhook_key") or "").encode()

    def send(message: Message) -> Refusal | None:
        body, sent_at = message.body.encode(), str(int(time.time()))
        signature = hmac.new(key, f"{message.id}.{sent_at}.".encode() + body, hashlib.sha256).hexdigest()
        headers = (
            "content-type: application/json",
            f"Linkproof-Id: {message.id}",
            f"Linkproof-Timestamp: {sent_at}",
            f"Linkproof-Signature: sha256={signature}",
        )
        request = Request(
            urls.typed(address) or address,
            Read.NOTHING,
            site.allow_private,
            patience=0,
            accept="*/*",
            follow=lambda url: False,
            retry=False,
            headers=headers,
            body=body,
        )
        if (response := client.wait(client.get(request), stop)) is None:
            return Refusal("stopped")
        if response.ok:
            return None
        return Refusal(str(response.status or response.failure), response.status in (400, 413, 422))

    with Client(f"Linkproof/{__version__}", timeout=TIMEOUT_SECONDS) as client:
        yield send


@contextmanager
def mail(addresses: list[str]) -> Iterator[Send]:
    settings = {**config.DEFAULTS, **config.stored(None)}
    server = EmailBackend(
        settings["smtp_host"],
        settings["smtp_port"],
        settings["smtp_user"] or "",
        settings["smtp_password"] or "",
        use_tls=settings["smtp_security"] == "starttls",
        use_ssl=settings["smtp_security"] == "tls",
        timeout=TIMEOUT_SECONDS,
    )

    def send(message: Message) -> Refusal | None:
        if not settings["smtp_host"]:
            return Refusal("smtp_host is not set")
        digest = msgspec.json.decode(message.body)
        try:
            EmailMessage(digest["subject"], digest["text"], settings["mail_from"], addresses, connection=server).send()
        except UnicodeError:  # its text would quote the password
            return Refusal("the SMTP host, user and password must be ASCII")
        except OSError as error:  # smtplib's errors too
            return Refusal(str(error))
        return None

    yield send
