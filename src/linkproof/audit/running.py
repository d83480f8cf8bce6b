"""An audit from start to end: discover, crawl, probe, judge."""

import time
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from linkproof import __version__, urls
from linkproof.audit import checks, discover, records
from linkproof.audit.checks.registry import Needs
from linkproof.audit.crawl import Crawl
from linkproof.audit.diff import diff
from linkproof.audit.frontier import Frontier
from linkproof.audit.issues import Issue
from linkproof.audit.journal import Journal, Log, TemporaryJournal
from linkproof.audit.judge import Judge
from linkproof.audit.pages import page_rows
from linkproof.audit.previous import Previous
from linkproof.audit.probe import Prober
from linkproof.audit.report import Coverage, Load, Reason, Report, Run, Status
from linkproof.audit.scope import Scope
from linkproof.audit.settings import Settings
from linkproof.audit.site import Site
from linkproof.audit.source import Folder, Source, parse_target
from linkproof.audit.survey import Survey
from linkproof.net import Client, Response, start

T = TypeVar("T")

_EXTERNAL_AT_ONCE = 32


class Phase(StrEnum):
    DISCOVER = "discover"
    CRAWL = "crawl"
    PROBE = "probe"
    JUDGE = "judge"


class Progress(NamedTuple):
    phase: Phase
    #: URLs answered, and URLs known so far.
    done: int = 0
    total: int = 0
    pages: int = 0


class StoppedError(Exception):
    """The caller's `stop` said so while we waited for an answer."""


class Session:
    """An open source with its settings, from the start URL's answer on."""

    def __init__(self, source: Source, settings: Settings, stop: Callable[[], bool], tick: Callable[[], None]) -> None:
        self.source, self.settings, self.stop, self.tick = source, settings, stop, tick
        # Until the start URL has answered, every request is the site's.
        self.site: Site | None = None
        self.lane = source.client.reserve(
            lambda url: self.site is None or self.site.scope.owns(url), settings.max_concurrent_jobs
        )

    def wait(self, steps: Coroutine[Any, None, T]) -> T:
        result = start(steps)
        while not result.done:
            if self.stop():
                raise StoppedError
            self.source.poll()
            self.tick()
        return result.value

    def enter(self, *, private_ok: bool) -> tuple[Response, Site]:
        source = self.source
        response = self.wait(discover.open_site(source, self.settings, private_ok=private_ok))
        moved_away = not discover.same_site(source.start, response.url, self.settings)
        root = f"{urls.origin(source.start if moved_away else response.url)}/" if source.live else source.start
        self.site = Site(Scope(root, self.settings, live=source.live), self.settings, source.identity)
        return response, self.site


@contextmanager
def opened(target: str | Path, settings: Settings) -> Iterator[tuple[Source, Settings]]:
    """The source for a URL or a folder, and the settings with any password from the URL moved into a header."""
    place = parse_target(target)
    with Client(settings.user_agent, timeout=settings.timeout, limit=_EXTERNAL_AT_ONCE) as client:
        if isinstance(place, Path):
            base_url = urls.typed(settings.base_url or "") or "http://localhost/"
            yield Folder(client, place, discover.split_credentials(base_url)[0]), settings
        else:
            url, credentials = discover.split_credentials(place)
            yield Source(client, url), replace(settings, header=settings.header + credentials)


def run(
    target: str | Path,
    settings: Settings | None = None,
    *,
    previous: Previous | None = None,
    journal: Journal | None = None,
    resume: bool = False,
    private_ok: bool = True,
    stop: Callable[[], bool] = lambda: False,
    progress: Callable[[Progress], None] = lambda progress: None,
) -> Report:
    """Audit a site, or a static build in a folder. Nothing is stored.

    A site that cannot be crawled gives a report whose `run.status` is `failed`. Bad arguments raise `InputError`.

    previous: what earlier runs found, for the issues' states and the `fixed` list.
    journal: where the crawl keeps its records; by default a temporary file. With `resume`, it goes on from there.
    private_ok: whether the start URL may be a private address. Pass False for a URL that someone else supplied.
    stop: asked often; once it says True, the run ends as `cancelled` with what it has.
    progress: called often, in the caller's thread.
    """
    with ExitStack() as stack:
        source, settings = stack.enter_context(opened(target, settings or Settings()))
        journal = journal or stack.enter_context(closing(TemporaryJournal()))
        audit = _Audit(source, settings, previous or Previous(), stop, progress)
        try:
            audit.run(journal, resume=resume, private_ok=private_ok)
        except StoppedError:
            audit.report.run.status = Status.CANCELLED
        return audit.finish()


class _Audit:
    def __init__(
        self,
        source: Source,
        settings: Settings,
        previous: Previous,
        stop: Callable[[], bool],
        progress: Callable[[Progress], None],
    ) -> None:
        self._previous, self._progress = previous, progress
        self._state = Progress(Phase.DISCOVER)
        self._session = Session(source, settings, stop, lambda: progress(self._state))
        self._clock = time.monotonic()
        self._examined: Callable[[Issue], bool] = lambda issue: False
        root = f"{urls.origin(source.start)}/" if source.live else source.start
        self.report = Report(run=Run(site=root, status=Status.COMPLETED, started_at=datetime.now(UTC)))

    def run(self, journal: Journal, *, resume: bool, private_ok: bool) -> None:
        session, run = self._session, self.report.run
        source, settings = session.source, session.settings
        first, site = session.enter(private_ok=private_ok)
        run.site = site.scope.root
        if obstacle := discover.obstacle(source, first, settings):
            self._fail(*obstacle, first)
            return
        frontier = Frontier(site, source, private=first.private)
        session.wait(discover.Seeds(site, source, private=first.private).load(first))
        stamp = records.encode([records.VERSION, __version__, run.site, settings.shape()])
        log = Log(journal, stamp, resume=resume)
        run.resumed = log.resumed
        crawl = Crawl(site, source, frontier, log, first)
        with closing(crawl.parsers):
            crawl.replay()
            crawl.take_start(first)
            crawl.run(session.stop, lambda: self._show(Phase.CRAWL, crawl.answered, frontier.known, len(site.pages)))
        run.pages_crawled, run.pending = len(site.pages), frontier.left_over()
        self.report.load.external = crawl.external
        if crawl.stopped:
            run.status = Status.CANCELLED
        elif crawl.halted or run.pending:
            run.status, run.reason = Status.PARTIAL, crawl.halted or Reason.PAGE_LIMIT
        if not site.pages and run.status is Status.COMPLETED and not settings.only:
            if source.live and not first.is_html and first.status != 204 and first.headers.get("content-length") != "0":
                self._fail(Reason.NOT_HTML, first.media_type, first)
            return
        self._probe_and_judge(site, crawl, log, first)

    def _probe_and_judge(self, site: Site, crawl: Crawl, log: Log, first: Response) -> None:
        session, report, run = self._session, self.report, self.report.run
        source, probes = session.source, None
        if source.live and not crawl.stopped and not crawl.halted:
            self._show(Phase.PROBE, *self._state[1:])
            prober = Prober(site, source, crawl.parsers.inspector.summary, private=first.private)
            try:
                probes = session.wait(prober.run({check.type for check in checks.enabled(session.settings)}))
            except StoppedError:
                run.status, run.reason = Status.CANCELLED, None
        report.load.seconds = round(time.monotonic() - self._clock, 2)
        self._show(Phase.JUDGE, *self._state[1:])
        survey = Survey(site, first, probes, self._previous, run, live=source.live)
        if survey.blocked and run.status is not Status.CANCELLED:
            run.status, run.reason = Status.PARTIAL, Reason.BLOCKED
        judge = Judge(survey)
        report.issues, self._examined = judge.issues(log.replay()), judge.examined
        report.pages, report.inlinks = page_rows(survey)
        skipped = Counter(node.skipped.value for node in site.nodes if node.skipped and not node.answer)
        report.coverage = Coverage(
            not_evaluated=judge.not_evaluated,
            switched_off=judge.switched_off,
            not_requested=dict(sorted(skipped.items())),
        )

    def _show(self, phase: Phase, done: int, total: int, pages: int) -> None:
        self._state = Progress(phase, done, max(done, total), pages)
        self._progress(self._state)

    def _fail(self, reason: Reason, detail: str, first: Response) -> None:
        run = self.report.run
        run.status, run.reason, run.detail = Status.FAILED, reason, detail
        name = "crawl_blocked" if reason is Reason.BLOCKED else "tls_invalid" if first.bad_certificate else ""
        if name and name not in self._session.settings.skip:
            check = checks.find(name)
            details = {"error": first.detail} if first.bad_certificate else {"status": first.status}
            fingerprint = check.fingerprint(run.site, details)
            self.report.issues = [Issue(name, check.severity, run.site, details=details, fingerprint=fingerprint)]

    def finish(self) -> Report:
        report, previous, lane = self.report, self._previous, self._session.lane
        found = report.issues
        report.compared = previous.issues is not None
        fixed = diff(previous.issues or {}, found, self._examined, previous.fixed)
        for issue in found if previous.muted else ():
            issue.muted = previous.muted.get(issue.fingerprint)
        report.fixed = fixed
        report.issues = [issue for issue in found if issue.muted is None]
        report.muted = [issue for issue in found if issue.muted is not None]
        report.run.issues_found, report.run.finished_at = len(report.issues), datetime.now(UTC)
        if report.run.status is not Status.COMPLETED and not report.pages:
            needy = (check for check in checks.enabled(self._session.settings) if Needs.COMPLETE_CRAWL in check.needs)
            report.coverage.not_evaluated = sorted(check.type for check in needy)
        report.load = Load(
            requests=lane.requests,
            downloaded=lane.downloaded,
            seconds=report.load.seconds or round(time.monotonic() - self._clock, 2),
            peak=lane.peak,
            limit=lane.pace.limit,
            slowdowns=lane.pace.slowdowns,
            external=report.load.external,
        )
        return report
