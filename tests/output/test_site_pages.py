"""Drives the boards' site in headless Chromium."""

import json
import re

import pytest
from support.boarding import FIELD, labelled_run, table
from support.chromium import chromium, tab  # noqa: F401
from support.papers import write
from support.publishing import NASTY, NASTY_TEX, decide, on
from support.review_page import expect

import sotakit


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    run = labelled_run(folder, FIELD)
    decide(run, on(run, "70.1", "accept"))
    sotakit.boards(run, folder / "site")
    return folder / "site"


@pytest.fixture
def page(tab, site):  # noqa: F811
    tab.goto((site / "index.html").as_uri())
    return tab


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()


def ranks(page, section=0):
    rows = page.locator("#sections section").nth(section).locator("tbody tr:visible")
    return rows.evaluate_all("rows => rows.map(r => `${r.cells[0].textContent} ${r.cells[1].firstChild.textContent}`)")


def test_a_benchmark_is_one_page_on_which_settings_rank_apart_unless_the_reader_asks(page):
    expect(page.get_by_role("link", name="MMLU")).to_have_count(1)
    follow(page, "MMLU")
    expect(page.locator("#sections h2")).to_contain_text(["5-shot", "0-shot"])
    assert ranks(page) == ["1 Ibis", "2 Heron", "3 Llama 2 13B", "4 LLaMA2-7B", "– Stork"]
    assert ranks(page, 1) == ["1 Ibis", "2 Wren"]
    page.get_by_label("Rank across").check()
    expect(page.locator("#sections .notice")).to_contain_text("no fair comparison")
    assert ranks(page)[:4] == ["1 Ibis", "2 Ibis", "3 Heron", "4 Wren"] and ranks(page)[-1] == "– Stork"
    expect(page.locator("#sections .stated").first).to_have_text("0-shot")


def test_metrics_are_columns_that_sort_best_first(page):
    follow(page, "CoNLL 2003")
    assert ranks(page) == ["1 Kite", "2 SciBERT", "3 Tern"]
    expect(page.locator("#sections tbody tr").first.locator("td.number")).to_have_text(["93.5", "92.5", "4.5"])
    page.get_by_role("button", name="Error").click()
    assert ranks(page) == ["1 Tern", "2 SciBERT", "3 Kite"]
    page.get_by_role("button", name="Error").click()
    page.reload()
    assert ranks(page) == ["3 Kite", "2 SciBERT", "1 Tern"]


def test_filters_live_in_the_address_and_survive_back(page):
    follow(page, "CoNLL 2003")
    expect(page.locator("#sections")).not_to_contain_text("85.5")
    page.locator("[name=split]").select_option("dev")
    follow(page, "Kite")
    page.go_back()
    expect(page.locator("#sections td.number")).to_have_text(["96.5"])
    page.locator("[name=subset]").select_option("German")
    expect(page.locator("#showing")).to_contain_text("No paper reports this combination")
    page.locator("[name=split]").select_option("All")
    expect(page.locator("#sections td.number")).to_have_text(["85.5"])


def test_each_number_says_whether_it_is_reviewed_repeated_contested_or_doubtful(page):
    def cell(score):
        return page.locator(f"td[data-value='{score}']")

    follow(page, "MMLU")
    for score, mark in {"70.1": "reviewed", "45.3": "2 papers", "99.0": "doubtful"}.items():
        expect(cell(score).locator(".mark")).to_have_text(mark)
    expect(cell("54.8").locator(".mark")).to_have_count(0)
    follow(page, "Benchmarks", "GSM8K")
    cell("14.6").get_by_text("contested").click()
    expect(cell("14.6").get_by_role("listitem")).to_have_text("16.0 in Table 1 of Ibis")


def test_a_number_leads_to_its_cell(page):
    follow(page, "MMLU", "72.4")
    expect(page.get_by_role("heading", name="Ibis: a wading language model")).to_be_in_viewport()
    expect(page.locator(".grid td", has_text="72.4").first).to_be_in_viewport()


def test_progress_over_time_has_every_ranked_row(page):
    follow(page, "MMLU")
    plot = page.locator(".progress[open] svg")
    expect(plot.locator("circle")).to_have_count(4)
    expect(plot.locator("circle.quoted")).to_have_text("Llama 2 13B: 54.8, by 2024-01")
    expect(plot.locator("circle.record")).to_contain_text(["Ibis", "Heron", "LLaMA2-7B: 45.3, 2023-07"])
    assert not re.search(r"\de[+-]", plot.text_content())


def test_pages_by_task_and_by_system(page):
    follow(page, "Tasks", "Mathematical Reasoning")
    expect(page.locator("tbody th a")).to_have_text(["GSM8K", "AIME 2025", "AIME24"])
    follow(page, "Systems", "Ibis")
    expect(page.locator("td.number")).to_have_count(5)
    page.get_by_role("row", name="0-shot Accuracy 80.0").get_by_role("link", name="MMLU").click()
    expect(page.locator("#sections h2")).to_contain_text(["0-shot"])
    assert ranks(page) == ["1 Ibis", "2 Wren"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("BERT", ["SciBERT"]),
        ("cifar10", ["CIFAR-10", "CIFAR-100"]),
        ("NER", ["CoNLL 2003", "Named Entity Recognition"]),
        ("wading", ["Ibis: a wading language model"]),
    ],
)
def test_the_search_finds_spellings_and_is_kept_by_back(page, query, found):
    follow(page, "Tasks")
    page.keyboard.type(f"/{query}\n")
    expect(page.locator("#found a")).to_have_text(found)
    follow(page, found[0])
    expect(page.locator("h1")).to_have_text(found[0])
    page.go_back()
    expect(page.locator("#search")).to_have_value(query)
    expect(page.locator("#found a")).to_have_text(found)


def test_leaders_of_other_metrics_are_in_view_above_and_below_a_long_table(page, tmp_path):
    many = table("Model & Toy", *(f"Net{n}x & {40 + n}.5" for n in range(30)))
    papers = {"a": ("A", many), "b": ("B", table("Model & Toy", "Mid & 80.5", "Top & 90.5", metric="EM"))}
    sotakit.boards(labelled_run(tmp_path, papers), tmp_path / "site")
    page.goto((tmp_path / "site/index.html").as_uri())
    expect(page.locator(".leaders .score")).to_have_text(["69.5", "90.5"])
    follow(page, "Toy")
    assert ranks(page)[-2:] == ["20 Net10x", "– Top"]
    page.locator(".cards a").last.click()
    expect(page.locator("th[aria-sort]")).to_contain_text("EM")
    assert ranks(page)[:2] == ["1 Top", "2 Mid"]


def test_every_link_leads_to_a_page_of_the_site(site):
    links = {
        link for file in site.glob("*-*.html") for link in re.findall(r'href="([^":#]+)[#"]', file.read_text("utf-8"))
    }
    assert len(links) > 20 and links <= {file.name for file in site.iterdir()}


def test_a_papers_text_stays_text_and_widens_no_page_on_a_phone(page, tmp_path):
    names = dict.fromkeys(("task", "dataset", "metric", "subset", "split"), NASTY + " F1")
    lines = ("Model & Toy", rf"{NASTY_TEX}~\cite{{llama}} & 70.1", f"{'Long' * 40} & 72.3")
    papers = {"2401.00001": (NASTY_TEX, table(*lines, **names, setting=NASTY), table(*lines, **names))}
    sotakit.boards(labelled_run(tmp_path, papers), tmp_path / "site")
    page.set_viewport_size({"width": 390, "height": 700})
    pages = [file.as_uri() for file in (tmp_path / "site").glob("*.html") if not file.name.startswith("evidence")]
    (board,) = (address for address in pages if "/board-" in address)
    for address in [f"{board}#mixed=1", (tmp_path / "site/index.html").as_uri() + "#q=<img src=x", *pages]:
        page.goto(address)
        expect(page.locator("main")).to_contain_text("<img src=x")
        seen = page.evaluate("[window.ran, document.images.length, document.documentElement.scrollWidth]")
        assert seen == [None, 0, 390], address


def test_a_link_to_a_board_of_the_release_leads_to_its_benchmark(page, tmp_path):
    old = "board-conll-2003-english-f1-282b8658.html"
    board = {"task": "Named Entity Recognition (NER)", "dataset": "CoNLL 2003 (English)", "metric": "F1"}
    write(tmp_path / "site", {old: "", "boards.json": json.dumps([board])})
    run = labelled_run(tmp_path, {"a": ("A", table("Model & CoNLL 2003 (English)", "Net & 93.5", metric="F1"))})
    for _ in range(2):
        sotakit.boards(run, tmp_path / "site")
    page.goto((tmp_path / "site" / old).as_uri())
    expect(page.locator("h1")).to_have_text("CoNLL 2003 (English)")
