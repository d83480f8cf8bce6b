"""Text as people compare it."""

import re
import unicodedata

_LOOKALIKES = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛ʼʻ′`´", "'"),
        **dict.fromkeys("“”„‟«»‹›″", '"'),
        **dict.fromkeys("‐‑‒–—―−", "-"),
        "œ": "oe",
        "æ": "ae",
        "ø": "o",
        "ł": "l",
        "đ": "d",
        "ı": "i",
        "ё": "е",
        "…": "...",
    }
)
_INVISIBLE = re.compile("[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]")
_LATIN_ACCENTS = re.compile("(?<=[a-zæøœ])[\u0300-\u036f]+")
_GUILLEMET_SPACE = re.compile(r"(?<=[«‹])\s+|\s+(?=[»›])")
_DENSE_SCRIPT = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_DENSE_LEADS = bytes([0xE0, *range(0xE3, 0xEE)])


def collapse(text: str) -> str:
    """Every run of spaces, of any kind, as one space, and none at the ends."""
    # Of all spaces only the plain one is printable, and splitting a long paragraph is slow.
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def fold(text: str) -> str:
    """The form in which two texts that read the same are equal.

    Case, spaces, typographic punctuation, ligatures and invisible characters go. Accents go on Latin letters only:
    `й` is a letter of its own, while `ё` is commonly written `е`. Symbols stay.
    """
    if text.isascii():
        return collapse(text.lower().replace("`", "'"))
    text = _GUILLEMET_SPACE.sub("", collapse(_INVISIBLE.sub("", text)))
    text = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold()))
    return collapse(unicodedata.normalize("NFC", text).translate(_LOOKALIKES))


def dense_characters(text: str) -> int:
    """How many characters belong to scripts in which one of them says about as much as a short word."""
    return 0 if text.isascii() else _DENSE_SCRIPT.subn("", text)[1]


def as_words(text: str) -> bytes:
    """A collapsed text as UTF-8, with each character of those scripts as a word: they are written without spaces."""
    data = text.encode(errors="replace")
    # Looking for their first bytes is ten times quicker than the pattern.
    if len(data) > len(text) and any(map(data.__contains__, _DENSE_LEADS)):
        return collapse(_DENSE_SCRIPT.sub(r" \g<0> ", text)).encode(errors="replace")
    return data
