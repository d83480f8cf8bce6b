"""An audit with history: claim the site, run, save."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from linkproof import audit
from linkproof.audit import Issue, Progress, Report
from linkproof.store import config, history, saving, sites
from linkproof.store.journal import StoredJournal
from linkproof.store.ownership import claim


def run(
    target: str | Path,
    flags: Mapping[str, Any],
    *,
    resume: bool = False,
    baseline: dict[str, Issue] | None = None,
    stop: Callable[[], bool] = lambda: False,
    progress: Callable[[Progress], None] = lambda progress: None,
) -> Report:
    """Like `audit.run`, with the site's stored settings under `flags`. Raises `RefusedError` if a run is active."""
    site = sites.register(target)
    settings = config.effective(site, flags)
    with claim(site, resume=resume) as owned:

        def on_progress(state: Progress) -> None:
            owned.pages = state.pages
            progress(state)

        previous = history.previous(site)
        previous.baseline = baseline or {}
        report = audit.run(
            target,
            settings,
            previous=previous,
            journal=StoredJournal(owned),
            resume=resume,
            stop=lambda: stop() or owned.lost.is_set(),
            progress=on_progress,
        )
        saving.save(owned, report)
    report.trend = history.trend(owned.run)
    return report
