"""The work behind `linkproof audit`, kept apart so that its `--help` imports none of it."""

import re
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from linkproof import audit, home, urls
from linkproof.audit import Issue, Progress, Report, Settings, Severity, Status, gate
from linkproof.audit.previous import Previous
from linkproof.audit.running import Phase
from linkproof.audit.source import parse_target
from linkproof.cli import showing
from linkproof.cli.running import interruptible, progress_bar
from linkproof.errors import Exit, InputError
from linkproof.i18n import N_, _, ngettext, number
from linkproof.reports import files

_PHASES = {
    Phase.DISCOVER: N_("Reading robots.txt and sitemaps"),
    Phase.CRAWL: N_("Crawling"),
    Phase.PROBE: N_("Confirming"),
    Phase.JUDGE: N_("Checking"),
}


class Job:
    """The command's arguments, checked. Nothing has been requested or stored when this is built."""

    def __init__(self, target: str | None, flags: dict[str, Any], *, history: bool) -> None:
        self._history = history
        self._flags = {name: value for name, value in flags.items() if value is not None and value != ()}
        for name in self._flags.keys() & {"known_urls", "list"}:
            from linkproof.audit.lists import read_urls

            self._flags[name] = read_urls(self._flags[name])
        self._settings = Settings.of(self._flags)
        if self._settings.render:
            from linkproof.net.browser import find_chromium

            find_chromium()
        if target is None:
            listed = (urls.typed(text) for text in self._settings.only if not text.startswith("/"))
            if (target := next(filter(None, listed), None)) is None:
                raise InputError(_("Name the site's URL or a folder, as in: linkproof audit https://example.com/"))
            target = f"{urls.origin(target)}/"
        self._target = parse_target(target)
        if self._settings.base_url and not isinstance(self._target, Path):
            raise InputError(
                _("--base-url is for a folder, and {target} is not one.").format(target=urls.origin(self._target))
            )

    def dry_run(self, *, as_json: bool) -> Exit:
        from linkproof.audit.preview import preview
        from linkproof.reports.audit import plan

        settings = self._stored_settings() if self._history else self._settings
        found = preview(self._target, settings)
        click.echo(plan.document(found, settings) if as_json else "\n".join(plan.lines(found, settings)))
        return showing.conclude(found.run)

    def _stored_settings(self) -> Settings:
        from linkproof.store import database

        if not database.exists():
            return self._settings
        with database.opened():
            from linkproof.store import config, sites

            return config.effective(sites.find(self._target), self._flags)

    def run(self, *, resume: bool, as_json: bool, out: Path | None, fail_on: str | None, baseline: Path | None) -> Exit:
        if resume and not self._history:
            raise InputError(_("--resume continues a stored crawl, so it cannot go with --no-history."))
        accepted = gate.read_baseline(baseline) if baseline else None
        default_folder = home.folder("reports") if self._history and not (out or as_json) else None
        if folder := out or default_folder:
            files.prepare_folder(folder)
        with interruptible() as stop, progress_bar() as show:
            report = self._audit(
                resume, accepted, stop.is_set, lambda state: show(_(_PHASES[state.phase]), state.done, state.total)
            )
        if resume and not report.run.resumed and report.run.status is not Status.FAILED:
            click.echo(
                _("There was no unfinished crawl with these settings, so this one began at the start."), err=True
            )
        if accepted is not None:
            gate.compare(report, accepted)
        showing.show(report, as_json=as_json, out=out)
        if report.run.id and not as_json:
            _show_sightings(report.run.id)
        if default_folder and report.pages:
            _write_dated(report, default_folder)
        code = showing.conclude(report.run, explained=not as_json)
        return _gate(report, Severity(fail_on), accepted) if fail_on and code is Exit.OK else code

    def _audit(
        self,
        resume: bool,
        baseline: dict[str, Issue] | None,
        stop: Callable[[], bool],
        progress: Callable[[Progress], None],
    ) -> Report:
        if not self._history:
            previous = Previous(issues=baseline, baseline=baseline or {})
            return audit.run(self._target, self._settings, previous=previous, stop=stop, progress=progress)
        from linkproof.store import database

        with database.opened():
            from linkproof.store import auditing

            return auditing.run(
                self._target, self._flags, resume=resume, baseline=baseline, stop=stop, progress=progress
            )


def _show_sightings(run: int) -> None:
    from linkproof.store import database

    with database.opened():
        from linkproof.store import sightings

        found = sightings.of_run(run)
    if found.confirmed or found.not_seen:
        from linkproof.reports import autolink

        click.echo("\n".join(autolink.sightings(found)))


def _write_dated(report: Report, folder: Path) -> None:
    from linkproof.reports.audit.output import write_html

    name = re.sub(r"[^\w.-]+", "-", urls.authority(report.run.site))[:100]
    stem = files.free_stem(folder, f"{name}-{datetime.now().astimezone().date()}", [".html"])
    write_html(report, path := folder / f"{stem}.html")
    showing.name_report(path)


def _gate(report: Report, severity: Severity, baseline: dict[str, Issue] | None) -> Exit:
    if count := len(gate.tripping(report, severity, baseline)):
        if baseline is None:
            message = ngettext("--fail-on {level}: {count} issue.", "--fail-on {level}: {count} issues.", count)
        else:
            message = ngettext("--fail-on {level}: {count} new issue.", "--fail-on {level}: {count} new issues.", count)
    elif report.run.status is not Status.COMPLETED:
        message = _("--fail-on {level}: the crawl is incomplete, so the site cannot pass.")
    else:
        return Exit.OK
    print(message.format(level=severity, count=number(count)), file=sys.stderr)
    return Exit.GATE
