"""Each relative link in the manual leads to a file, and each #anchor to a heading of it."""

import re
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest

from tests.rig.process import CHECKOUT

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them: a heading that comes again gets -1, -2 and so on."""
    headings = re.findall(r"(?m)^#{1,6} +(.+?) *$", re.sub(r"\]\([^)]*\)", "]", prose(page)))
    names = Counter(re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{n}" if n else name for name, times in names.items() for n in range(times)}


def broken_links(page):
    def resolves(link):
        address = urlsplit(link)
        if address.scheme:
            return True
        target = page.parent / unquote(address.path) if address.path else page
        if address.fragment and target.suffix == ".md":
            return target.exists() and unquote(address.fragment) in anchors(target)
        return target.exists()

    links = re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [link for link in links if not resolves(link)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(CHECKOUT).as_posix())
def test_every_link_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    (tmp_path / "a.md").write_text("# With `cycle_s`, or not\n\n```sh\n# comment\n[x](in-code.md)\n```\n")
    good = ["a.md", "a.md#with-cycle_s-or-not", "#own", "#own-1", "https://example.org/#x"]
    bad = ["gone.md", "gone.md#own", "a.md#comment", "#own-2"]
    (tmp_path / "b.md").write_text("# Own\n## Own\n" + " ".join(f"[`x`]({link})" for link in good + bad))
    assert (broken_links(tmp_path / "a.md"), broken_links(tmp_path / "b.md")) == ([], bad)
