"""A file that someone sent to the service. Only what the reader took from it is kept, and only until it is used."""

import tempfile
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from pathlib import Path, PureWindowsPath

import msgspec
from msgspec.structs import replace

from linkproof.backlinks import Delivery, Placement, read_delivery
from linkproof.errors import InputError
from linkproof.i18n import _
from linkproof.reports.text import printable
from linkproof.store.models import Upload, User

MOST_BYTES = 20_000_000
KEPT = timedelta(days=1)


def receive(
    user: User, name: str, chunks: Iterable[bytes], now: datetime, *, column: str | None, sheet: str | None
) -> Upload:
    """Raises `InputError` if the file cannot be read."""
    name = PureWindowsPath(printable(name)).name.strip(". ")[-60:] or "upload"
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, name)).open("wb") as file:
            for chunk in chunks:
                file.write(chunk)
                if file.tell() > MOST_BYTES:
                    raise InputError(_("The file is larger than 20 MB. Add it with `backlink-check --campaign`."))
        delivery = read_delivery(path, column=column or None, sheet=sheet or None)
    return Upload.objects.create(user=user, created_at=now, delivery=msgspec.json.encode(delivery).decode())


def read(upload: Upload) -> Delivery:
    return msgspec.json.decode(upload.delivery, type=Delivery)


def rows(delivery: Delivery, ignored: Collection[str]) -> list[Placement]:
    """Without the columns that were detected wrongly."""
    optional = [name for name in delivery.columns if name != "source"]
    if not set(ignored) <= set(optional):
        raise InputError(_("Choose one of these: {choices}.").format(choices=", ".join(optional) or "–"))
    emptied = dict.fromkeys([*ignored, "currency"] if "price" in ignored else ignored)
    return [replace(row, **emptied) for row in delivery.placements]


def prune(now: datetime) -> None:
    Upload.objects.filter(created_at__lt=now - KEPT).delete()
