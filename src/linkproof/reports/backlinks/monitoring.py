"""A campaign as it is shown. The views' fields are those of `--json` and the API: add to them, and rename nothing."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import msgspec
from msgspec import Struct

from linkproof import urls
from linkproof.backlinks import Reason
from linkproof.backlinks.life import Change, Kind, Standing
from linkproof.backlinks.resale import Fate
from linkproof.i18n import N_, _, ngettext, number
from linkproof.reports.backlinks import wording
from linkproof.reports.text import printable
from linkproof.reports.widgets import Tone

encode = msgspec.json.Encoder(decimal_format="number").encode

Line = tuple[str, Tone | None]

_OVERVIEW_CHANGES, _OVERVIEW_LINKS = 10, 50
_LONGEST = 300


class CheckView(Struct, frozen=True):
    id: int
    campaign_id: int
    status: str
    trigger: str
    queued_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    phase: str
    done: int
    total: int
    counts: dict[str, int]
    detail: str | None


class CampaignView(Struct, frozen=True):
    id: int
    name: str
    site: str
    site_id: int
    schedule: str | None
    next_check_at: datetime | None
    allow_private: bool
    render: bool
    created_at: datetime
    retired_at: datetime | None
    counts: dict[str, int]
    last_check: CheckView | None
    active_check: CheckView | None


class LinkView(Struct, frozen=True, rename={"source": "source_url", "target": "target_url"}):
    id: int
    campaign_id: int
    delivery_id: int
    source: str
    target: str
    standing: Standing
    reasons: tuple[Reason, ...]
    anchor: str | None
    anchor_seen: str | None
    price: Decimal | None
    currency: str | None
    vendor: str | None
    order_number: str | None
    expires: date | None
    resold: bool
    resold_from: int | None
    first_seen: datetime | None
    last_seen: datetime | None
    lost_at: datetime | None
    missed_at: datetime | None
    unverified_since: datetime | None
    review_at: datetime | None
    checked_at: datetime | None
    retired_at: datetime | None
    #: The last check's row, as in `backlink-check --json`. What it says need not be borne out yet.
    result: dict[str, Any] | None

    @property
    def needs_attention(self) -> bool:
        return not self.retired_at and bool(self.standing is not Standing.OK or self.missed_at or self.unverified_since)


class ChangeView(Struct, frozen=True):
    #: None where nothing is stored.
    link_id: int | None
    source_url: str
    vendor: str | None
    at: datetime
    kind: Kind
    confirmed: bool
    reasons: tuple[Reason, ...]
    before: str | None
    after: str | None
    check_id: int | None = None
    author: str | None = None

    @classmethod
    def of(
        cls, change: Change, link: int | None, source: str, vendor: str | None, at: datetime, *by: Any
    ) -> "ChangeView":
        kind = change.kind
        return cls(link, source, vendor, at, kind, kind.confirmed, change.reasons, change.before, change.after, *by)


class Stake(Struct):
    currency: str | None
    total: Decimal = Decimal(0)
    #: What the defective, lost and missing links cost.
    lost: Decimal = Decimal(0)


#: The standings, and then the other ways to choose links.
VIEWS: dict[str, tuple[str, Tone]] = {
    Standing.OK: (N_("OK"), "good"),
    Standing.DEFECTIVE: (N_("Defective"), "warn"),
    Standing.LOST: (N_("Lost"), "bad"),
    Standing.MISSING: (N_("Never seen"), "bad"),
    Standing.UNVERIFIED: (N_("Unverified"), "muted"),
    "missed": (N_("Missed once"), "warn"),
    "review": (N_("To review"), "info"),
    "expiring": (N_("Expiring"), "info"),
    "resold": (N_("Resold"), "warn"),
    "retired": (N_("Retired"), "muted"),
}

KINDS: dict[Kind, tuple[str, Tone]] = {
    Kind.LOST: (N_("Lost"), "bad"),
    Kind.NOFOLLOW: (N_("Turned nofollow"), "warn"),
    Kind.NOINDEX: (N_("Turned noindex"), "warn"),
    Kind.ANCHOR_CHANGED: (N_("Anchor changed"), "warn"),
    Kind.DEFECTIVE: (N_("New defect"), "warn"),
    Kind.EXPIRING: (N_("Guarantee ending"), "info"),
    Kind.BACK: (N_("Back again"), "good"),
    Kind.FOUND: (N_("Found at last"), "good"),
    Kind.DOFOLLOW: (N_("Followed again"), "good"),
    Kind.INDEXABLE: (N_("Indexable again"), "good"),
    Kind.REPAIRED: (N_("Defect gone"), "good"),
    Kind.MISSED: (N_("Missed once"), "warn"),
    Kind.UNVERIFIED: (N_("Could not be verified"), "muted"),
    Kind.SEEN_AGAIN: (N_("Seen again"), "good"),
    Kind.FIRST_CHECK: (N_("First verdict"), "info"),
    Kind.VERDICT_SET: (N_("Verdict set by a person"), "info"),
    Kind.RETIRED: (N_("Retired"), "muted"),
    Kind.RESTORED: (N_("Restored"), "info"),
    Kind.RENEWED: (N_("Renewed by a later order"), "muted"),
}


def differences(changes: Iterable[ChangeView]) -> list[ChangeView]:
    """Of one check's changes, those from the check before, the most serious first."""
    later = (change for change in changes if change.kind is not Kind.FIRST_CHECK)
    return sorted(later, key=lambda change: change.kind.rank)


def with_timeline(link: LinkView, timeline: Sequence[ChangeView]) -> dict[str, Any]:
    fields = zip(link.__struct_encode_fields__, msgspec.structs.astuple(link), strict=True)
    return {**dict(fields), "timeline": timeline}


def address(source: str) -> str:
    """A delivered page, short enough for a line."""
    text = printable(urls.readable(source))
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def particulars(change: ChangeView) -> str:
    """What a change's name leaves out."""
    if change.kind is Kind.ANCHOR_CHANGED:
        return _("“{before}” became “{after}”").format(
            before=(change.before or "")[:_LONGEST], after=(change.after or "")[:_LONGEST]
        )
    if change.kind is Kind.EXPIRING:
        return _("Last day: {date}").format(date=change.after)
    if change.kind is Kind.MISSED:
        return ", ".join([*map(wording.label, change.reasons), _("lost if missed twice in a row")])
    standing = [_(VIEWS[change.after][0])] if change.after in VIEWS else []
    return ", ".join([*standing, *map(wording.label, change.reasons), *filter(None, [change.author])])


def tally(counts: Mapping[str, int]) -> str:
    """The views that hold any link, on one line."""
    return " · ".join(
        f"{_(label)} {number(counts[name])}" for name, (label, _tone) in VIEWS.items() if counts.get(name)
    )


def fate_counts(fates: Mapping[Fate, int]) -> dict[str, int]:
    return {fate.name.lower(): fates.get(fate, 0) for fate in Fate}


def receipt(fates: Mapping[Fate, int]) -> str:
    message = _("New links: {new}. Known already: {known}. Resold: {resold}. Renewed: {renewed}.")
    return message.format(**{name: number(count) for name, count in fate_counts(fates).items()})


def change_lines(changes: Sequence[ChangeView], most: int) -> Iterator[Line]:
    """Under a heading for each kind, up to `most` of its links. `changes` are sorted by kind."""
    sizes, shown = Counter(change.kind for change in changes), Counter[Kind]()
    for change in changes:
        shown[change.kind] += 1
        if shown[change.kind] == 1:
            label, tone = KINDS[change.kind]
            yield f"{_(label)} ({number(sizes[change.kind])})", tone
        if shown[change.kind] <= most:
            yield f"  {address(change.source_url)}  {particulars(change)}".rstrip(), None
        elif shown[change.kind] == most + 1:
            rest = sizes[change.kind] - most
            yield "  " + ngettext("and {count} more", "and {count} more", rest).format(count=number(rest)), None


def headline(campaign: CampaignView) -> str:
    return f"{campaign.name}: {tally(campaign.counts)}"


def campaign_lines(campaign: CampaignView) -> Iterator[Line]:
    yield headline(campaign), None
    facts, last = [campaign.site], campaign.last_check
    if campaign.retired_at:
        facts.append(_("retired on {date}").format(date=_day(campaign.retired_at)))
    if last and last.finished_at:
        facts.append(_("last check {time}").format(time=f"{last.finished_at.astimezone():%Y-%m-%d %H:%M}"))
    if campaign.render:
        facts.append(_("checked in Chromium too"))
    if campaign.active_check:
        facts.append(_("a check is under way"))
    if not campaign.retired_at:
        facts.append(_("schedule in the service: {schedule}").format(schedule=campaign.schedule or "off"))
    yield f"  {' · '.join(facts)}", None


def overview_lines(
    campaign: CampaignView, stakes: Sequence[Stake], changes: Sequence[ChangeView], links: Sequence[LinkView]
) -> Iterator[Line]:
    yield from campaign_lines(campaign)
    for stake in stakes:
        total, lost = (wording.money(amount, stake.currency) for amount in (stake.total, stake.lost))
        yield "  " + _("{total} paid, of which {lost} for links that fail").format(total=total, lost=lost), None
    if changes:
        yield from (("", None), (_("Changes in the last check"), None), *change_lines(changes, _OVERVIEW_CHANGES))
    if doubtful := [link for link in links if link.needs_attention]:
        yield from (("", None), (_("Links that need attention"), None), *link_lines(doubtful[:_OVERVIEW_LINKS]))
    if len(doubtful) > _OVERVIEW_LINKS:
        yield _("These are the first {count}. --only lists all of one kind.").format(count=_OVERVIEW_LINKS), None
    if any(link.unverified_since for link in doubtful):
        message = _(
            "Open an unverified page yourself, and say what you saw: `linkproof campaign verdict {name} ID ok`."
        )
        yield message.format(name=shlex.quote(campaign.name)), None


def link_lines(links: Sequence[LinkView]) -> Iterator[Line]:
    if not links:
        yield _("No link matches this filter"), None
    width = max(len(_(VIEWS[standing][0])) for standing in Standing)
    for link in links:
        label, tone = VIEWS[link.standing]
        facts = ", ".join(remarks(link))
        yield f"{link.id:>6}  {_(label):{width}}  {address(link.source)}  {facts}".rstrip(), tone


def remarks(link: LinkView) -> Iterator[str]:
    """Why it stands so, and what is not settled about it."""
    yield from map(wording.label, link.reasons)
    if link.lost_at:
        yield _("lost since {date}").format(date=_day(link.lost_at))
    if link.missed_at:
        yield _("missed by the last check")
    if link.unverified_since:
        if link.result and link.standing is not Standing.UNVERIFIED:
            yield from (wording.label(Reason(code)) for code in link.result["reasons"] if code not in link.reasons)
        yield _("unverified since {date}").format(date=_day(link.unverified_since))
    if link.resold:
        yield _("resold")
    if link.retired_at:
        yield _("retired on {date}").format(date=_day(link.retired_at))


def history_lines(link: LinkView, timeline: Sequence[ChangeView]) -> Iterator[Line]:
    yield from link_lines([link])
    if link.first_seen and link.last_seen:
        message = _("First seen {first}, last seen {last}.")
        yield " " * 8 + message.format(first=_day(link.first_seen), last=_day(link.last_seen)), None
    for change in timeline:
        label, tone = KINDS[change.kind]
        yield f"{'':8}{change.at.astimezone():%Y-%m-%d %H:%M}  {_(label)}  {particulars(change)}".rstrip(), tone


def _day(moment: datetime) -> str:
    return moment.astimezone().date().isoformat()
