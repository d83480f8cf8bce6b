"""Who may write a run. A site has one active run, and that run has one owner."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import Error, IntegrityError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from filelock import FileLock, Timeout
from xxhash import xxh3_64_hexdigest

from linkproof import home
from linkproof.audit.report import Reason, Status
from linkproof.errors import RefusedError
from linkproof.i18n import _
from linkproof.store.models import ACTIVE, Run, Site

HEARTBEAT_SECONDS = 3.0
#: An owner on another machine that has been silent for this long is dead.
SILENCE = timedelta(seconds=30)


class Claim:
    """The right to write one run."""

    def __init__(self, run: Run) -> None:
        self.run = run
        #: Set when another process has taken the run over.
        self.lost = threading.Event()
        #: The owner keeps this current, and each heartbeat shows it to others.
        self.pages = run.pages_crawled

    def _row(self) -> QuerySet[Run]:
        return Run.objects.filter(id=self.run.id, epoch=self.run.epoch, status=Status.RUNNING)

    def _touch(self) -> bool:
        if not self._row().update(heartbeat=Now(), pages_crawled=self.pages):
            self.lost.set()
        return not self.lost.is_set()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that commits only while the run is ours. Touching the row holds off a takeover until then."""
        with transaction.atomic():
            if not self._touch():
                raise RefusedError(_("Another process has taken this run over."))
            yield

    def beat_until(self, done: threading.Event) -> None:
        while not done.wait(HEARTBEAT_SECONDS):
            try:
                self._touch()
            except Error:  # busy with our own long write, or down: the next write will tell
                connection.close()
        connection.close()

    def abandon(self) -> None:
        self._row().update(status=Status.FAILED, reason=Reason.INTERRUPTED, finished_at=timezone.now())


@contextmanager
def claim(site: Site, *, resume: bool = False) -> Iterator[Claim]:
    """Own a run of this site, or raise `RefusedError`. With `resume`, a run whose owner died is taken over."""
    name = xxh3_64_hexdigest(f"{connection.settings_dict['NAME']} {site.key}".encode(errors="replace"))
    lock = FileLock(home.folder("locks") / f"site-{name}")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise _busy(site) from None
    try:
        owned, done = _take(site, resume=resume), threading.Event()
        threading.Thread(target=owned.beat_until, args=[done], daemon=True).start()
        try:
            yield owned
        except BaseException:
            with suppress(Error):  # then the next claim finds us dead, and does it
                owned.abandon()
            raise
        finally:
            done.set()
    finally:
        lock.release()


def _take(site: Site, *, resume: bool) -> Claim:
    """The caller holds the site's lock, which proves that any owner on this machine is dead."""
    machine = _machine()
    dead = Q(owner=machine) | Q(heartbeat__lt=Now() - SILENCE)
    try:
        with transaction.atomic():
            if active := Run.objects.filter(site=site, status__in=ACTIVE).first():
                row = Run.objects.filter(dead, id=active.id, epoch=active.epoch, status=Status.RUNNING)
                if not row.update(owner=machine, epoch=F("epoch") + 1, heartbeat=Now()):
                    raise _busy(site)
                active.refresh_from_db()
                if resume:
                    return Claim(active)
                Claim(active).abandon()
            fresh = Run(site=site, url=site.url, status=Status.RUNNING, started_at=timezone.now())
            fresh.owner, fresh.heartbeat = machine, Now()
            fresh.save()
            return Claim(fresh)
    except IntegrityError:  # another machine was quicker
        raise _busy(site) from None


def _machine() -> str:
    """A name for the processes that share our lock files. Host names will not do: containers repeat them."""
    locks = home.folder("locks")
    with FileLock(locks / "naming"):
        if not (known := next(locks.glob("machine-*"), None)):
            (known := locks / f"machine-{secrets.token_hex(8)}").touch()
    return known.name


def _busy(site: Site) -> RefusedError:
    return RefusedError(_("An audit of {site} is already running. Wait for it to end.").format(site=site.url))
