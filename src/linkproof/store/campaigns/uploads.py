"""A file that someone sent to the service. Only what the reader took from it is kept, and only until it is used."""

import tempfile
from collections.abc import Collection, Iterable, Mapping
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
FIELDS = ("sheet", "column", "target_column", "anchor_column")


def receive(user: User, name: str, chunks: Iterable[bytes], now: datetime, named: Mapping[str, str | None]) -> Upload:
    """`named` has what the sender said of `FIELDS`. Raises `InputError` if the file cannot be read."""
    name = PureWindowsPath(printable(name)).name.strip(". ")[-60:] or "upload"
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, name)).open("wb") as file:
            for chunk in chunks:
                file.write(chunk)
                if file.tell() > MOST_BYTES:
                    raise InputError(_("The file is larger than 20 MB. Add it with `backlink-check --campaign`."))
        delivery = _delivery(path, {field: value for field in FIELDS if (value := named.get(field))})
    return Upload.objects.create(user=user, created_at=now, delivery=msgspec.json.encode(delivery).decode())


def _delivery(path: Path, named: dict[str, str]) -> Delivery:
    sheet, column = named.pop("sheet", None), named.pop("column", None)
    columns = {field.removesuffix("_column"): header for field, header in named.items()}
    try:
        return read_delivery(path, column=column, sheet=sheet, columns=columns)
    except InputError as error:  # whoever uploads a file has fields, and no flags
        message = str(error).replace("--sheet", f"“{_('Sheet')}”")
        raise InputError(message.replace("--csv-column", f"“{_('Column of delivered pages')}”")) from error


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
