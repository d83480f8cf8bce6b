"""Which runs a worker should take up now."""

from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone

from linkproof.audit.report import Status
from linkproof.store import ownership, scheduling
from linkproof.store.models import Run, Trigger

#: A run that keeps killing its process, by its memory for instance, fails after this many new tries.
MOST_TAKEOVERS = 5


def runs_to_attempt(now: datetime) -> list[int]:
    """The queued runs and those whose owner died, oldest first. Those that cannot go on are ended or paused."""
    orphans = []
    for run in ownership.orphans():
        # A command's run had flags and rights that the service knows nothing of.
        if run.trigger == Trigger.COMMAND or run.cancel_requested or run.takeovers >= MOST_TAKEOVERS:
            ownership.Claim(run).abandon()
        else:
            orphans.append(run.id)
    queued = list(Run.objects.filter(status=Status.QUEUED).select_related("site").order_by("id"))
    held = blacked_out(queued, now)
    for run in queued:
        if run.paused != (run.id in held):
            row = Run.objects.filter(id=run.id, status=Status.QUEUED)
            row.update(paused=run.id in held, queued_at=timezone.now())
    return orphans + [run.id for run in queued if run.id not in held]


def blacked_out(runs: Sequence[Run], now: datetime) -> set[int]:
    """Those that must wait. Blackout hours do not hold a run that someone asked for."""
    scheduled = [run for run in runs if run.trigger == Trigger.SCHEDULE]
    known = scheduling.calendars([run.site for run in scheduled]) if scheduled else {}
    return {run.id for run in scheduled if run.site_id in known and known[run.site_id].is_blackout(now)}
