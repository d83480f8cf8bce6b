import re
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs/autolink.md").read_text()


def example(language):
    return re.findall(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[0]


def test_the_example_of_a_dictionary_works(linkproof):
    Path("terms.csv").write_text(example("csv"))
    Path("a.md").write_text("Heat pumps, и с тёплым полом.")
    assert "2 links" in linkproof("autolink", "plan", ".", "--dictionary", "terms.csv").err
