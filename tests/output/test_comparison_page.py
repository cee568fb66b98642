"""Drives the comparison page in headless Chromium."""

import re

import pytest
from support.boarding import labelled_run, table
from support.chromium import chromium, tab  # noqa: F401
from support.labelling import gold_for
from support.papers import write
from support.publishing import NASTY_TEX
from support.review_page import expect

import sotakit
from sotakit.readers.annotations import Entry, write_annotation

LINES = ("Model & Toy & Small", "Old & 70.1 & 60.2", "Heron & 72.3 & 63.4")


@pytest.fixture
def page(tab):  # noqa: F811
    tab.set_viewport_size({"width": 390, "height": 700})
    return tab


def submission(folder, right, papers=16):
    """Right on the papers of these numbers."""
    scores = {f"p{n}": "1.5" if n in right else "9.5" for n in range(papers)}
    entries = {paper: write_annotation([Entry("Parsing", "Toy", "F1", score)]) for paper, score in scores.items()}
    return write(folder, {f"{paper}/annotations.json": text for paper, text in entries.items()})


def show(page, runs, gold, **options):
    compared = sotakit.compare(runs, gold, out=gold.with_name("c.html"), **options)
    page.goto(gold.with_name("c.html").as_uri())
    return compared


@pytest.mark.parametrize(
    ("rights", "verdict"),
    [
        ([range(2), range(16)], "run1 is better than run0"),
        ([range(16), range(2)], "run0 is better than run1"),
        ([range(8), range(1, 10)], "No clear difference between run1 and run0"),
        ([range(16), range(1), range(2)], "run0 is better than every other run"),
        ([range(2), range(1), range(16)], "run2 is better than run0"),
        ([range(8)], "run0 scores 50.0"),
    ],
)
def test_the_verdict_comes_first_and_is_on_a_phones_first_screen(page, tmp_path, rights, verdict):
    runs = [submission(tmp_path / f"run{n}", right) for n, right in enumerate(rights)]
    show(page, runs, submission(tmp_path / "gold", range(16)), measure="TUPLE_f1")
    expect(page.locator("h1")).to_have_text(verdict)
    expect(page.locator(".verdict")).to_be_in_viewport(ratio=1)
    assert min(page.locator("svg text").evaluate_all("all => all.map(t => t.getBoundingClientRect().height)")) >= 12
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_wins_and_losses_are_listed_alike_by_title_and_no_section_is_empty(page, tmp_path):
    def run(name, right):
        tables = {n: table(*LINES, metric="Accuracy" if n in right else "BLEU") for n in range(16)}
        return labelled_run(tmp_path / name, {f"p{n}": (f"On {NASTY_TEX} {n}", t) for n, t in tables.items()})

    gold = gold_for(tmp_path / "gold", *(f"p{n}" for n in range(16)))
    _, new = show(page, [run("old", range(5, 16)), run("new", range(5))], gold)["runs"]
    assert (new["wins"]["papers"], new["losses"]["papers"], len(new["differing_papers"])) == (5, 11, 5)
    expect(page.locator(".verdict")).to_contain_text("wins on 5 papers, loses on 11 and ties on 0")
    for side in ("wins", "losses"):
        expect(page.locator(f"h2:has-text('Largest {side}') + div td:has-text('On </script>')")).to_have_count(5)
    expect(page.locator("h2", has_text=re.compile("against cost|by context"))).to_have_count(0)
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_one_paper_gets_no_interval_of_no_width(page, tmp_path):
    runs = [submission(tmp_path / f"run{n}", range(n), papers=1) for n in range(2)]
    _, second = show(page, runs, submission(tmp_path / "gold", [0], papers=1))["runs"]
    assert second["measures"]["TUPLE_f1"] == {"value": 100, "low": 0, "high": 100}
    assert [second["against_baseline"]["TUPLE_f1"][end] for end in ("low", "high")] == [-100, 100]
    expect(page.locator("h1")).to_contain_text("No clear difference")
    expect(page.locator(".warning")).to_contain_text("One paper tells nothing")
