"""HTML for tests."""

import random
import zlib

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def words(seed, count=100):
    """Made-up words, always the same for one seed."""
    chance = random.Random(seed)
    return " ".join("".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _ in range(count))


def page(body="", head="", *, title=None, description=None, text=None, lang="en", after="", h1="A heading"):
    """A page with no fault of its own. Pages made from different arguments differ in title, description and text."""
    seed = zlib.crc32(repr((body, head, title, description, text, lang, after, h1)).encode())
    return f"""<!doctype html>
<html lang="{lang}">
<head>
<title>{f"Notes on {words(seed, 3)}" if title is None else title}</title>
<meta name="description" content="{words(seed + 1, 12) if description is None else description}">
<meta name="viewport" content="width=device-width">{head}
</head>
<body><main><h1>{h1}</h1><p>{words(seed + 2) if text is None else text}</p>
{body}</main>{after}</body></html>"""


def anchors(*hrefs):
    return "\n".join(f'<a href="{href}">Topic {number}</a>' for number, href in enumerate(hrefs, 1))


def urlset(*locations):
    entries = "".join(f"<url><loc>{location}</loc></url>" for location in locations)
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
