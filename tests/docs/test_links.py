"""Every relative link in the repository's Markdown leads to a file, and to a heading of it where it names one."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from support.papers import write
from support.paths import ROOT

# Not the whole tree, since a clone also holds its user's environment, runs and exports.
PAGES = [
    *ROOT.glob("README.md"),
    *ROOT.glob("*/README.md"),
    *(page for folder in ("docs", "eval", "models", "prompts", "tests") for page in (ROOT / folder).rglob("*.md")),
]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


@cache
def anchors(page):
    """As GitHub makes them from headings."""
    found = tokens(page)
    headings = [found[at + 1].children for at, token in enumerate(found) if token.type == "heading_open"]
    texts = ("".join(part.content for part in heading).lower() for heading in headings)
    return {re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in texts}


def broken_links(page):
    parts = (part for token in tokens(page) for part in token.children or ())
    for link in filter(None, (part.attrs.get("href") or part.attrs.get("src") for part in parts)):
        scheme, _, path, _, anchor = urlsplit(link)
        target = page.parent / unquote(path) if path else page
        if not scheme and (not target.exists() or (anchor and unquote(anchor) not in anchors(target))):
            yield link


def test_every_link_resolves():
    assert ROOT / "docs" / "runs.md" in PAGES
    assert [f"{page.relative_to(ROOT)}: {link}" for page in PAGES for link in broken_links(page)] == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    text = "# A `b`, c\n\n[1](#a-b-c) [2](#gone) ![3](gone.png) [4](https://example.org/x)\n\n|h|\n|-|\n|[5](a.md#no)|"
    assert list(broken_links(write(tmp_path, {"a.md": text}) / "a.md")) == ["#gone", "gone.png", "a.md#no"]
