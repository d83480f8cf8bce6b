"""Translation. Messages use `{name}` placeholders and are translated when shown, never when stored."""

import gettext
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "fr", "ru")
LOCALE_DIR = Path(__file__).with_name("locale")
DOMAIN = "django"  # the only name under which Django reads the same catalogue

_language = ContextVar("language", default="en")


def from_locale() -> str:
    """The user's language if we speak it, else English."""
    names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    code = next(filter(None, names), "")[:2].lower()
    return code if code in LANGUAGES else "en"


def language() -> str:
    return _language.get()


def set_language(code: str) -> None:
    _language.set(code)


@contextmanager
def speaking(code: str) -> Iterator[None]:
    token = _language.set(code)
    try:
        yield
    finally:
        _language.reset(token)


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    return gettext.translation(DOMAIN, LOCALE_DIR, [code], fallback=True)


def _(message: str) -> str:
    return _catalogue(_language.get()).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue(_language.get()).ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a constant for the catalogue. Pass it to `_` when it is shown."""
    return message


def number(value: float, decimals: int = 0) -> str:
    """A number as the current language writes it."""
    text = f"{value:,.{decimals}f}"
    return text if language() == "en" else text.replace(",", "\N{NO-BREAK SPACE}").replace(".", ",")
