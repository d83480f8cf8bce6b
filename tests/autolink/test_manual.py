import json
import re
import tomllib
from pathlib import Path

from support.linking import terms

MANUAL = (Path(__file__).parents[2] / "docs/autolink.md").read_text()


def example(language):
    return re.findall(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[0]


def test_the_example_of_a_content_store_works(linkproof, monkeypatch, tmp_path):
    ((group, entries),) = tomllib.loads(example("toml"))["project"]["entry-points"].items()
    Path("my_package.py").write_text(example("python"))
    Path("my_package-1.dist-info").mkdir()
    Path("my_package-1.dist-info/METADATA").write_text("Name: my-package\nVersion: 1\n")
    Path("my_package-1.dist-info/entry_points.txt").write_text(f"[{group}]\nshelf = {entries['shelf']}\n")
    monkeypatch.syspath_prepend(tmp_path)
    pages, file = {"/a/": "<p>A tank.", "/tanks/": "<p>This tank."}, Path("pages.json")
    file.write_text(json.dumps(pages))
    linkproof("autolink", "apply", "shelf:pages.json", "--yes", *terms())
    assert json.loads(file.read_text()) == {**pages, "/a/": '<p>A <a href="/tanks/">tank</a>.'}
    linkproof("autolink", "undo", "shelf:pages.json", "--yes")
    assert json.loads(file.read_text()) == pages


def test_the_example_of_a_dictionary_works(linkproof):
    Path("terms.csv").write_text(example("csv"))
    Path("a.md").write_text("Heat pumps, и с тёплым полом.")
    assert "2 links" in linkproof("autolink", "plan", ".", "--dictionary", "terms.csv").err
