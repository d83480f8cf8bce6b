"""Writes docs/checks.md from the checks' own docstrings.

python scripts/reference.py
"""

import re
from collections.abc import Iterator
from pathlib import Path

from linkproof.audit.checks import REGISTRY
from linkproof.reports.audit import catalogue

PAGE = Path(__file__).resolve().parents[1] / "docs" / "checks.md"

_INTRODUCTION = """\
# Audit checks

<!-- `make reference` writes this page from the docstrings in src/linkproof/audit/checks/. Edit those. -->

`linkproof audit` has {total} checks, and runs {default} of them unless told otherwise. `--skip TYPE` switches one off,
and `--enable TYPE` switches one on. `linkproof checks` lists them in the terminal, `linkproof checks TYPE` explains
one, and both take `--json`.

The severity given here is a check's usual one. Some checks raise or lower it by what they find: a broken link is
critical on the home page, and medium when it leads to another site.

| Group | Checks |
|---|---|
"""
_CODE = re.compile(r"<[a-z][^<>]*>|--[a-z][a-z-]+(?: [a-z0-9]+_\w+)?")


def _prose(text: str) -> str:
    """Tags and flags become code, or Markdown would swallow the tags."""
    return _CODE.sub(r"`\g<0>`", text)


def reference() -> Iterator[str]:
    groups = catalogue.groups()
    yield _INTRODUCTION.format(total=len(REGISTRY), default=sum(check.default for check in REGISTRY.values()))
    for heading, checks in groups.items():
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"| [{heading}](#{anchor}) | {len(checks)} |\n"
    for heading, checks in groups.items():
        yield f"\n## {heading}\n"
        for check in checks:
            yield f"\n### {check.type}\n\n**{check.severity.capitalize()}.** {_prose(check.what)}\n\n"
            yield f"- Why: {_prose(check.why)}\n- Fix: {_prose(check.fix)}\n"
            yield from (f"- {_prose(note)}\n" for note in catalogue.notes(check))


if __name__ == "__main__":
    PAGE.write_text("".join(reference()), encoding="utf-8")
