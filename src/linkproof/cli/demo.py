"""linkproof demo"""

import tempfile
from pathlib import Path

import click

from linkproof.cli.options import CONTEXT, lang_option
from linkproof.errors import Exit
from linkproof.i18n import _


@click.command(context_settings=CONTEXT)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Folder for the reports.  [default: a new temporary folder]",
)
@lang_option
def command(out: Path | None) -> Exit:
    """Audit a bundled sample shop, and verify a delivery of links to it.

    The sites are served on loopback while it runs. Nothing leaves this machine, and no history is stored.
    """
    from linkproof import demo
    from linkproof.cli import backlinks
    from linkproof.reports import files
    from linkproof.reports.audit import output, terminal

    folder = out or Path(tempfile.mkdtemp(prefix="linkproof-demo-"))
    files.prepare_folder(folder)
    with demo.serve() as sample:
        _announce(_("1. A site audit. The sample shop is audited, changed by a release, and audited again."))
        report = demo.audit_twice(sample)
        page = output.write_all(report, folder / "audit")[0]
        click.echo("\n".join([*terminal.summary(report), terminal.paint(_("Report: {path}").format(path=page)), ""]))

        _announce(_("2. A backlink check. A vendor says that it placed these links to the shop."))
        files.write_text(delivery := folder / "delivery.csv", [sample.delivery])
        arguments = ["--input", str(delivery), "--non-interactive", "--out", str(folder / "backlinks")]
        if code := backlinks.command.main(arguments, standalone_mode=False):
            return Exit(code)
    click.echo("\n" + _("Open the two HTML reports in a browser. Then try your own site: linkproof audit URL"))
    return Exit.OK


def _announce(step: str) -> None:
    from linkproof.reports.audit.terminal import paint

    click.echo(paint(step, "blue", bold=True) + "\n")
