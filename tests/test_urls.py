import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkproof import urls


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("HTTP://Site.TEST:80", "http://site.test/"),
        ("../x/./Y/?B=1&a=%2f", "https://site.test/x/Y/?B=1&a=%2f"),
        (" /my page\n/é ", "https://site.test/my%20page/%C3%A9"),
        ("\\\\news.test\\a", "https://news.test/a"),
        ("//bücher.test", "https://xn--bcher-kva.test/"),
        ("tel:+1", "tel:+1"),
        ("http://[x", None),
        ("http://site.test:99999/", None),
    ],
)
def test_resolve(href, expected):
    assert urls.resolve("https://site.test/a/b", href) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" site.test ", "https://site.test/"),
        ("site.test:8080/a#b", "https://site.test:8080/a"),
        ("//site.test", "https://site.test/"),
        ("HTTP://site.test", "http://site.test/"),
        ("ftp://site.test/", None),
        ("mailto:a@site.test", None),
        ("two words", None),
        ("", None),
    ],
)
def test_typed(text, expected):
    assert urls.typed(text) == expected


@pytest.mark.parametrize(
    ("url", "host", "port", "origin", "bare", "path"),
    [
        ("https://www.site.test/a?b=/c#d", "www.site.test", 443, "https://www.site.test", "site.test", "/a"),
        ("http://me:pw@site.test.:81/a@b:c", "site.test.", 81, "http://site.test.:81", "site.test:81", "/a@b:c"),
        ("http://[::1]:8000/", "[::1]", 8000, "http://[::1]:8000", "[::1]:8000", "/"),
    ],
)
def test_parts(url, host, port, origin, bare, path):
    assert [part(url) for part in (urls.host, urls.port, urls.origin, urls.bare, urls.path)] == [
        host,
        port,
        origin,
        bare,
        path,
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.b.example.co.uk", "example.co.uk"),
        ("me.github.io", "me.github.io"),
        ("www.site.test.", "site.test"),
        ("127.0.0.1", "127.0.0.1"),
        ("[::1]", "[::1]"),
        ("localhost", "localhost"),
    ],
)
def test_domain(name, expected):
    assert urls.domain(name) == expected


def test_parameters_drop_tracking_and_keep_bytes_apart():
    assert urls.parameters("https://site.test/?UTM_source=a&id=1&gclid=b&empty#x=1") == [("id", "1"), ("empty", "")]
    assert urls.parameters("https://site.test/?q=%E0") != urls.parameters("https://site.test/?q=%E1")


def test_readable_decodes_only_what_can_be_seen():
    assert urls.readable("https://site.test/%D1%8F%2F%E2%80%AE/%FF") == "https://site.test/я%2F%E2%80%AE/%FF"


@given(st.lists(st.sampled_from([*"/.?#:@[] é%\\", "site.test", "http://", "80", "a"]), max_size=8).map("".join))
def test_a_typed_url_is_final_and_splits_into_its_parts(text):
    if url := urls.typed(text):
        assert urls.typed(url) == url
        assert urls.path(url).startswith("/")
        assert "@" in url or urls.origin(url) + urls.path_and_query(url) == url
