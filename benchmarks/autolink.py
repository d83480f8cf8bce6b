"""Time `linkproof autolink plan` on generated pages: python benchmarks/autolink.py [PAGES [TERMS]]"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path

import rig

WORDS_PER_PARAGRAPH = 80
PARAGRAPHS = 6


def paragraph(rng: random.Random, words: list[str], terms: list[str]) -> list[str]:
    """Plain words, with two of the terms among them."""
    chosen = rng.choices(words, k=WORDS_PER_PARAGRAPH)
    for term in rng.sample(terms, 2):
        chosen[rng.randrange(len(chosen))] = term
    return chosen


def markdown(number: int, paragraphs: list[list[str]]) -> str:
    body = "\n\n".join(f"**{words[0]}** {' '.join(words[1:])}." for words in paragraphs)
    return f"---\ntitle: Page {number}\n---\n\n## Part\n\n{body}\n\n- [Home](/)\n- `code`\n"


def html(number: int, paragraphs: list[list[str]]) -> str:
    body = "\n".join(f"<p><b>{words[0]}</b> {' '.join(words[1:])}.</p>" for words in paragraphs)
    return f'<!doctype html><meta charset="utf-8"><title>Page {number}</title><nav><a href="/">Home</a></nav>\n{body}\n'


def generate(folder: Path, pages: int, count: int, letters: str, ending: str) -> None:
    rng = random.Random(1)
    words = sorted({"".join(rng.choices(letters, k=rng.randint(3, 9))) for _ in range(30_000)})
    terms = sorted({" ".join(rng.sample(words, rng.randint(2, 3))) for _ in range(count)})
    rows = (f"{term},/topic/{number}/\n" for number, term in enumerate(terms))
    (folder / "terms.csv").write_text("term,target_url\n" + "".join(rows))
    for number in range(pages):
        file = folder / "content" / str(number // 500) / f"{number}{ending}"
        file.parent.mkdir(parents=True, exist_ok=True)
        paragraphs = [paragraph(rng, words, terms) for _ in range(PARAGRAPHS)]
        file.write_text((markdown if ending == ".md" else html)(number, paragraphs))


def main(pages: int = 10_000, count: int = 5_000) -> None:
    rig.isolate()
    rig.print_header()
    latin, cyrillic = "etaoinshrdlucmfw", "оеаинтсрвлкмдпуя"
    for name, letters, ending in (
        ("Markdown", latin, ".md"),
        ("Cyrillic Markdown", cyrillic, ".md"),
        ("HTML", latin, ".html"),
    ):
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            os.environ["LINKPROOF_HOME"] = str(folder / "home")
            generate(folder, pages, count, letters, ending)
            arguments = [folder / "content", "--dictionary", folder / "terms.csv", "--json"]
            timing = rig.measure([rig.need("linkproof"), "autolink", "plan", *arguments])
            if timing.code:
                sys.exit(timing.errors)
            links = json.loads(timing.output)["summary"]["links"]
            rig.print_row(f"{pages:,} pages of {name}, {count:,} terms", timing, f"{links:,} links")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
