"""The claim: a message to the vendor, a workbook of the disputed links, and the responses that prove them."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from linkproof.backlinks import Evidence, Order, Reason, Report, Result
from linkproof.i18n import _, ngettext, number
from linkproof.page.text import fold
from linkproof.reports import files
from linkproof.reports.backlinks import wording
from linkproof.reports.backlinks.breakdown import listed
from linkproof.reports.backlinks.evidence import write_evidence
from linkproof.reports.backlinks.markdown import address, page_address
from linkproof.reports.text import markdown, printable, spreadsheet

#: The disputed rows, under the numbers that the message, the workbook and the evidence share.
Items = list[tuple[int, Result]]

_WIDTHS = [5, 50, 40, 28, 28, 12, 60, 50, 12, 10, 18, 16]


def write_claim(report: Report, message: Path, workbook: Path, evidence: Path) -> None:
    disputed = report.disputed
    items = list(enumerate(disputed.values(), 1))
    files.write_text(message, _messages(report, items))
    _write_workbook(workbook, items)
    write_evidence(evidence, [(link, report.captures.get(index, [])) for index, link in disputed.items()])


def archive(report: Report) -> bytes:
    """The same three things, as one ZIP file."""
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "claim")).mkdir()
        write_claim(report, folder / "claim.md", folder / "claim.xlsx", folder / "evidence")
        return Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()


def totals(links: Iterable[Result]) -> dict[str | None, Decimal]:
    """Prices by currency."""
    sums: dict[str | None, Decimal] = {}
    for link in links:
        if link.price is not None:
            sums[link.currency] = sums.get(link.currency, Decimal(0)) + link.price
    return sums


def _messages(report: Report, items: Items) -> Iterator[str]:
    """One message for each vendor."""
    vendors: dict[str, Items] = {}
    for item in items:
        vendors.setdefault(fold(item[1].vendor or "").rstrip("."), []).append(item)
    if not vendors:
        yield f"{_('There is nothing to claim: no delivered link failed in the same way twice.')}\n"
    for index, own in enumerate(vendors.values()):
        yield "\n---\n\n" * bool(index)
        yield from _message(report, own[0][1].vendor, own)


def _message(report: Report, vendor: str | None, items: Items) -> Iterator[str]:
    links = [link for _number, link in items]
    orders = markdown(listed(dict.fromkeys(link.order_number for link in links if link.order_number), 5))
    subject = _("Backlinks to fix or refund: order {order}") if orders else _("Backlinks to fix or refund")
    yield f"# {subject.format(order=orders)}\n\n"
    yield f"{_('Hello {vendor},').format(vendor=markdown(vendor)) if vendor else _('Hello,')}\n\n"
    opening = ngettext(
        "On {date} we checked the links that you delivered. {count} of them is not as ordered. "
        "We fetched its page twice, with the same result.",
        "On {date} we checked the links that you delivered. {count} of them are not as ordered. "
        "We fetched each page twice, with the same result.",
        len(items),
    )
    yield f"{opening.format(date=report.started_at.date().isoformat(), count=number(len(items)))}\n\n"
    for item, link in items:
        indent = " " * len(f"{item}. ")
        yield f"{item}. {page_address(link)}\n"
        yield from (f"{indent}- {line}\n" for line in _grounds(link, report.order))
    yield "\n"
    ordered, delivered = report.order.ordered or 0, report.summary.total
    if ordered > delivered and len({link.vendor for link in report.links}) == 1:  # else we cannot tell who is short
        short = _("Also, the order was for {ordered} links, and your list holds {delivered}.")
        yield f"{short.format(ordered=number(ordered), delivered=number(delivered))}\n\n"
    if sums := totals(links):
        amounts = " + ".join(wording.money(amount, currency) for currency, amount in sums.items())
        yield f"{_('Total in dispute: {amount}.').format(amount=markdown(amounts))}\n\n"
    closing = _(
        "Please fix or replace these links, or refund them. "
        "The attached workbook lists them, and we can send each page as we received it."
    )
    yield f"{closing}\n\n{_('Thank you.')}\n"


def _grounds(link: Result, order: Order) -> Iterator[str]:
    for evidence in _faults(link):
        line = _("Line {line}:").format(line=evidence.line) if evidence.line else ""
        proof = _code(evidence.quote) if evidence.quote else address(evidence.url) if evidence.url else ""
        yield " ".join(filter(None, (wording.sentence(evidence.code), line, proof)))
    yield _("Ordered target: {url}").format(url=address(link.target_url))
    if link.anchor_ordered:
        yield _("Ordered anchor: {anchor}").format(anchor=markdown(link.anchor_ordered))
    elif Reason.ANCHOR_MISMATCH in link.reasons:
        yield _("Ordered anchors: {anchors}").format(anchors=markdown(listed(order.anchors, 10)))
    if link.price is not None:
        yield _("Price: {amount}").format(amount=markdown(wording.money(link.price, link.currency)))


def _faults(link: Result) -> list[Evidence]:
    return [evidence for evidence in link.evidence if isinstance(evidence.code, Reason)]


def _code(text: str) -> str:
    return f"`{printable(text).replace('`', '′')}`"


def _write_workbook(path: Path, items: Items) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet(_("Claim"))
    sheet.freeze_panes = "A2"
    for column, width in enumerate(_WIDTHS, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    bold, wrapped = Font(bold=True), Alignment(vertical="top", wrap_text=True)

    def append(values: Iterable[Any], *, is_bold: bool = False) -> None:
        cells = [WriteOnlyCell(sheet, _inert(value) if isinstance(value, str) else value) for value in values]
        for cell in cells:
            cell.alignment = wrapped
            if isinstance(cell.value, Decimal):
                cell.number_format = "#,##0.00"
            if is_bold:
                cell.font = bold
        sheet.append(cells)

    header = ["#", _("Page"), _("Target"), _("Ordered anchor"), _("Anchor found"), _("Verdict"), _("Reasons")]
    append([*header, _("Evidence"), _("Price"), _("Currency"), _("Vendor"), _("Order")], is_bold=True)
    for item, link in items:
        reasons = " ".join(f"{wording.sentence(reason)} ({reason})" for reason in link.reasons)
        proofs = " ".join(dict.fromkeys(evidence.quote or evidence.url or "" for evidence in _faults(link)))
        ordered = [link.source_url, link.target_url, link.anchor_ordered, link.anchor_actual]
        found = [_(wording.VERDICTS[link.verdict][0]), reasons, proofs]
        append([item, *ordered, *found, link.price, link.currency, link.vendor, link.order_number])
    for currency, amount in totals(link for _item, link in items).items():
        append([None, _("Total"), *[None] * 6, amount, currency], is_bold=True)
    with files.replacing(path) as draft:
        book.save(draft)


def _inert(text: str) -> str:
    return spreadsheet(re.sub("[\ufffe\uffff]", " ", printable(text)))  # XML has no way to hold those two
