"""How `audit` and `report` both show a run."""

import sys
from pathlib import Path

import click

from linkproof.audit.report import Report, Run, Status
from linkproof.errors import Exit
from linkproof.i18n import _
from linkproof.reports.audit import document, terminal, words
from linkproof.reports.text import printable

_EXITS = {Status.FAILED: Exit.CANNOT_CRAWL, Status.CANCELLED: Exit.CANCELLED}


def show(report: Report, *, as_json: bool, out: Path | None) -> None:
    """The files come first: a reader that closes the pipe early must not cost them."""
    try:
        if out:
            from linkproof.reports.audit.output import write_all

            write_all(report, out)
    finally:
        if as_json:
            sys.stdout.buffer.writelines(chunk.encode() for chunk in document.chunks(report))
            sys.stdout.flush()
        elif report.run.status is not Status.FAILED or report.run.id:
            click.echo("\n".join(terminal.summary(report)))
    if out and not as_json:
        name_report(out / "report.html")


def name_report(path: Path) -> None:
    click.echo(_("Report: {path}").format(path=printable(str(path))))


def conclude(run: Run, *, explained: bool = False) -> Exit:
    """The run's exit code. A failure goes to standard error, and so does a shortfall that nothing has explained."""
    if (reason := words.explain(run)) and (run.status is Status.FAILED or not explained):
        click.echo(f"linkproof: {printable(reason)}", err=True)
    return _EXITS.get(run.status, Exit.OK)
