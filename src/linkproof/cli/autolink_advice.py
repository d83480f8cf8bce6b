"""The work behind `linkproof autolink suggest`, `add` and `log`, none of which edits a page."""

from contextlib import nullcontext
from pathlib import Path

import click
from msgspec.structs import asdict

from linkproof.cli.autolink_editing import echo, store_at
from linkproof.cli.running import interruptible, progress_bar
from linkproof.errors import InputError
from linkproof.i18n import _
from linkproof.reports import autolink as report
from linkproof.reports import files
from linkproof.reports.text import printable
from linkproof.store import database


def suggest(address: str | None, target: str, most_pages: int, out: Path | None, *, as_json: bool) -> None:
    if out:
        if out.exists():  # it may be a dictionary that someone has worked on
            raise InputError(_("{path} exists. Name a new file.").format(path=out))
        files.prepare_folder(out.parent)
    with store_at(address) if address else nullcontext() as store, database.opened():
        from linkproof.store import sites, suggesting

        with interruptible() as stop, progress_bar() as show:
            found = suggesting.suggest(
                sites.require(target),
                store,
                private_ok=True,
                most_pages=most_pages,
                stop=stop.is_set,
                progress=lambda done, total: show(_("Reading pages"), done, total),
            )
    if out:
        rows = (
            (each.term, each.target_url, False, "|".join(each.forms), each.need, each.mentions_total)
            for each in found.suggestions
        )
        files.write_csv(out, ("term", "target_url", "is_active", "forms", "need", "mentions"), rows)
    if as_json:
        click.echo(report.as_json(**asdict(found)))
        return
    echo(report.skipped(found.skipped), err=True)
    echo(report.suggestions(found))
    if out:
        message = _("Set is_active to true for the terms that you want in {path}, then give it to --dictionary.")
        click.echo("\n" + printable(message.format(path=out)))
    elif found.suggestions:
        click.echo("\n" + _("Nothing is linked until you accept a term: linkproof autolink add TERM TARGET --site URL"))


def add(term: str, target: str, site: str, forms: str | None) -> None:
    with database.opened():
        from linkproof.store import dictionary, sites

        row = dictionary.add(sites.require(site), term, target, forms=None if forms is None else forms.split("|"))
    click.echo(printable(f"{' | '.join([row.term, *row.forms])} → {row.target_url}"))


def log(target: str | None, number: int | None, *, as_json: bool) -> None:
    with database.opened():
        from linkproof.store import edits, sites

        rows = edits.batches(sites.require(target) if target else None)
        rows = rows.filter(id=number) if number else rows
        if number and not rows:
            raise InputError(_("There is no batch {id}. `linkproof autolink log` lists them.").format(id=number))
        batches = list(map(edits.summary, rows))
        links = list(map(edits.as_logged, edits.links(rows[0]).iterator())) if number else []
    if as_json:
        click.echo(report.as_json(batches=batches, **({"links": links} if number else {})))
        return
    for batch in batches:
        echo(report.batch(batch, links))
    if not batches:
        click.echo(_("No link has been inserted yet."))
