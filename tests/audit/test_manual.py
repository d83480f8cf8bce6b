"""The manual's audit pages say what the command does."""

import re
import shlex
from pathlib import Path

from linkproof.cli.audit import command
from support.audits import serve
from support.pages import anchors, page

DOCS = Path(__file__).parents[2] / "docs"


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / name).read_text(), re.DOTALL)[1]


def test_the_flag_table_lists_every_flag():
    table = (DOCS / "audit.md").read_text().partition("## Flags")[2].partition("| Exit")[0]
    listed = {
        flag for row in re.findall(r"^\|(.*?)\|", table, re.MULTILINE) for flag in re.findall(r"--[a-z][a-z-]+", row)
    }
    assert listed == {
        "--help",
        *(flag for option in command.params[1:] for flag in option.opts + option.secondary_opts),
    }


def test_the_python_example(web, capsys):
    serve(web, {"/": page(anchors("/gone"))})
    exec(example("audit.md", "python").replace("shop.example", "site.test"))
    assert capsys.readouterr().out.startswith("critical broken_link 1")


def test_the_ci_example(linkproof):
    baseline, gate = (shlex.split(line)[1:] for line in example("ci.md", "sh").replace("\\\n", "").splitlines())
    Path("public").mkdir()
    Path("public/index.html").write_text(page(anchors("/old-fault")))
    Path(baseline[-1]).write_text(linkproof(*baseline[:-2]).out)
    linkproof(*gate)
    Path("public/index.html").write_text(page(anchors("/old-fault", "/new-fault")))
    linkproof(*gate, code=5)
    assert "new-fault" in Path("seo-report/report.md").read_text()
