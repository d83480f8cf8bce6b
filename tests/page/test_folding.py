import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkproof.page.text import fold


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (" Solar\xa0\n PANEL ", "solar panel"),
        ("L’été", "l'ete"),
        ("« Cœur »", '"coeur"'),
        ("Straße", "STRASSE"),
        ("Ёлка", "елка"),
        ("so\xadlar\u200b", "solar"),
        ("ﬁx – it…", "fix - it..."),
        ("и\u0306", "й"),
    ],
)
def test_texts_that_read_the_same(left, right):
    assert fold(left) == fold(right)


@pytest.mark.parametrize(("left", "right"), [("мой", "мои"), ("C++", "C"), ("a b", "ab"), ("か", "が")])
def test_texts_that_differ(left, right):
    assert fold(left) != fold(right)


@given(st.text("aAéÉœŒßёЁйЙ«»’`–… \n\xa0\xad\u0301"))
def test_folding_ignores_case_and_outer_space_and_leaves_single_spaces(text):
    assert fold(f" {text.upper()}\n") == fold(text) == " ".join(fold(text).split())
