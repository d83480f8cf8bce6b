"""The one digest of a run that needs someone's attention."""

from statistics import median
from typing import Any

from linkproof import urls
from linkproof.audit.issues import Severity, State
from linkproof.audit.report import Status
from linkproof.i18n import _, ngettext, number
from linkproof.reports.text import printable
from linkproof.server.ui import advice
from linkproof.store import findings, history
from linkproof.store.models import Run

_ISSUES_LISTED = 20
_RUNS_COMPARED, _RUNS_NEEDED = 10, 3
# A run of two seconds that takes five is no news.
_LEAST_DELAY_SECONDS = 60


def digest(run: Run) -> dict[str, Any] | None:
    """None if all is well. `text` is in the current language."""
    notes = {}
    if run.status == Status.FAILED:
        notes["failed"] = f"{_('The run failed.')} {advice.explain(run)}"
    usual = _usual_seconds(run)
    if usual is not None and run.seconds >= max(2 * usual, usual + _LEAST_DELAY_SECONDS):
        message = _("The run took {seconds} s, where {usual} s is usual.")
        notes["slow"] = message.format(seconds=number(run.seconds), usual=number(usual))
    groups = [findings.matching(run, state=state, severity=Severity.CRITICAL) for state in (State.NEW, State.REGRESSED)]
    issues = [issue for rows in groups for issue in rows.values("type", "url")[:_ISSUES_LISTED]][:_ISSUES_LISTED]
    if count := sum(rows.count() for rows in groups):
        message = ngettext(
            "The run found {count} new critical issue.", "The run found {count} new critical issues.", count
        )
        notes["critical_issues"] = message.format(count=number(count))
    if not notes:
        return None
    subject = _("Linkproof: run {id} of {site} needs attention").format(id=run.id, site=printable(run.url))
    listed = [f"- {issue['type']}: {urls.readable(issue['url'])}" for issue in issues]
    return {
        "event": "SeoEngineAlert",
        "site": run.url,
        "run_id": run.id,
        "status": run.status,
        "reasons": list(notes),
        "new_critical": count,
        "issues": issues,
        "subject": subject,
        "text": "\n".join(map(printable, [subject, "", *notes.values(), *listed])),
    }


def _usual_seconds(run: Run) -> float | None:
    earlier = history.runs(run.site).filter(id__lt=run.id, judged=True, status__in=(Status.COMPLETED, Status.PARTIAL))
    times = list(earlier.values_list("seconds", flat=True)[:_RUNS_COMPARED])
    return median(times) if len(times) >= _RUNS_NEEDED else None
