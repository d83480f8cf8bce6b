"""Shorthands for tests of rendering."""

from pathlib import Path

from support.web import Answer

SPIN = "for (;;);"
EAT_MEMORY = "const kept = []; for (;;) kept.push(new Array(1e6).fill(0.5));"


def script(code):
    return f"<script>{code}</script>"


def js(code):
    return Answer(code, type="text/javascript")


def descendants(parent):
    """The command line of each live process under this one, by id."""
    found = {}
    for children in Path(f"/proc/{parent}/task").glob("*/children"):
        for child in map(int, _read(children).split()):
            found |= {child: command_of(child), **descendants(child)}
    return found


def command_of(process):
    """Empty once it has ended."""
    return _read(Path(f"/proc/{process}/cmdline"))


def _read(path):
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
