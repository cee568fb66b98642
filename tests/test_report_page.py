"""Drives the pages in headless Chromium. Needs playwright, and chromium on PATH."""

import json
import shutil

import pytest
from conftest import EXAMPLES, command, write
from fake_server import results, row
from publishing import NASTY, NASTY_TEX, ner_paper, run_of

import sotakit

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, "--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def page(browser):
    opened, faults = browser.new_page(), []
    opened.on("pageerror", lambda error: faults.append(str(error)))
    opened.on("console", lambda message: faults.append(message.text))
    opened.on("request", lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url))
    yield opened
    assert not faults and not opened.locator("#notice").is_visible()
    opened.close()


@pytest.fixture
def run(papers, tmp_path):
    return sotakit.extract(write(papers, {"broken/paper.tex": ""}), tmp_path / "run", jobs=1)


def show(page, run, **options):
    page.goto(sotakit.report(run, run.path.with_name("report.html"), **options).as_uri())
    page.wait_for_selector("#paper h2")


def find(page, words):
    page.keyboard.type(f"/{words}\n")
    expect(page.locator("#papers li")).to_have_count(1)
    expect(page.locator("#paper h2")).to_have_text(page.locator("#papers .title").inner_text())


def downloaded(page, tmp_path):
    with page.expect_download() as waiting:
        page.keyboard.press("d")
    waiting.value.save_as(tmp_path / "decisions.json")
    return tmp_path / "decisions.json"


def scores(run):
    return {row["score"]: (board["dataset"], row["review"]) for board in sotakit.boards(run) for row in board["rows"]}


def test_search_finds_a_paper_and_its_least_certain_result_is_marked_in_its_table(page, run):
    show(page, run)
    expect(page.locator("#summary")).to_contain_text("1 failed")
    expect(page.locator("#papers li").first).to_contain_text("broken")
    find(page, "ontonotes")
    expect(page.locator("td.here")).to_contain_text("90.74")
    expect(page.locator(".heads")).to_contain_text(["OntoNotes", "GateSpan"])
    expect(page.locator("#evidence mark.dataset").first).to_be_visible()
    find(page, "broken")
    expect(page.locator("#paper")).to_contain_text("it is empty")


def test_a_review_by_keyboard_survives_a_reload_and_changes_the_board(page, run, tmp_path):
    answers, before = (run.path / "results.jsonl").read_bytes(), scores(run)
    show(page, run)
    find(page, "GateSpan")
    page.keyboard.press("r")
    expect(page.locator("td.here")).to_contain_text("93.62")
    page.keyboard.press("e")
    expect(page.locator("[name=task]")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.type("CoNLL++\n")
    page.keyboard.press("c")
    expect(page.locator("td.here")).to_be_focused()
    page.keyboard.press("ArrowUp")
    added = page.locator("td:focus").inner_text().split()[0]
    page.keyboard.press("Enter")
    expect(page.locator("[name=dataset]")).to_have_value("CoNLL++")
    page.keyboard.press("Enter")
    find(page, "TideBench")
    accepted = page.locator("td.here").inner_text()
    page.keyboard.press("a")
    expect(page.locator(".result.accept")).to_have_count(1)
    page.reload()
    find(page, "GateSpan")
    expect(page.locator(".result.reject, .result.edit, .result.add")).to_have_count(3)

    assert command("review", run.path, downloaded(page, tmp_path)).returncode == 0
    after = scores(run)
    assert "90.74" in before and "90.74" not in after and added not in before
    assert (after["93.62"], after[added], after[accepted][1]) == (
        ("CoNLL++", "edited"),
        ("CoNLL++", "added"),
        "accepted",
    )
    assert (run.path / "results.jsonl").read_bytes() == answers

    sotakit.boards(run, tmp_path / "site")
    page.goto((tmp_path / "site" / "index.html").as_uri())
    page.fill("input", "conll++")
    page.locator("tbody a:visible").click()
    page.locator("tr", has_text="93.62").filter(has_text="reviewed").locator("a").last.click()
    expect(page.locator("td.here")).to_contain_text("93.62")
    expect(page.locator("button:visible")).to_have_count(0)


def test_keys_typed_before_the_first_paper_opens_are_not_lost(page, run):
    page.add_init_script("""
        const released = new Promise((resolve) => (window.release = resolve));
        const read = Response.prototype.json;
        Response.prototype.json = function () { return released.then(() => read.call(this)); };
    """)
    page.goto(sotakit.report(run, run.path.with_name("report.html")).as_uri())
    page.keyboard.type("/GateSpan\nr")
    expect(page.locator("#paper h2")).to_have_count(0)
    page.evaluate("release()")
    expect(page.locator("#papers li")).to_have_count(1)
    expect(page.locator(".result.reject")).to_contain_text("90.74")


def test_undo_reaches_a_decision_that_the_run_has_stored(page, run, tmp_path):
    show(page, run)
    find(page, "GateSpan")
    page.keyboard.type("rru")
    expect(page.locator(".result.reject")).to_have_count(1)
    sotakit.review(run, downloaded(page, tmp_path))
    page.evaluate("localStorage.clear()")
    show(page, run)
    find(page, "GateSpan")
    page.locator(".result.reject").click()
    page.keyboard.press("u")
    expect(page.locator(".result.reject")).to_have_count(0)
    sotakit.review(run, downloaded(page, tmp_path))
    assert {"90.74", "93.62"} <= scores(run).keys()


def test_an_ungrounded_claim_is_in_sight_and_gets_its_score_by_a_click(page, server, prompted, tmp_path):
    server.script(results(row("99.99")))
    show(page, run := prompted())
    expect(page.locator("#summary")).to_contain_text("1 ungrounded")
    expect(page.locator(".result")).to_contain_text("claimed 99.99")
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Table").select_option("1")
    page.get_by_role("cell", name="93.62").click()
    page.keyboard.press("Enter")
    sotakit.review(run, downloaded(page, tmp_path))
    assert [(record["score"], record["row"], record["review"]) for record in run.records()] == [("93.62", 5, "edited")]


def test_gold_gives_hits_misses_and_extras(page, run, tmp_path):
    task = "Named Entity Recognition (NER)"
    gold = f"{task}#CoNLL 2003 (English)#F1#93.62\n{task}#WNUT#F1#55.55"
    show(page, run, gold=write(tmp_path / "gold", {"gated-span-tagger/annotations.txt": gold}))
    find(page, "GateSpan")
    expect(page.locator("#summary")).to_contain_text("1 hits, 1 misses, 1 extras")
    for score, verdict in {"93.62": "hit", "90.74": "extra", "55.55": "not in the paper"}.items():
        expect(page.locator(".result", has_text=score)).to_contain_text(verdict)


def test_a_sentence_is_marked_after_characters_that_javascript_counts_twice(page, server, prompted, tmp_path):
    text = r"\section{Results} 𝓧 🙂 Our model reaches an F1 of 91.25 on the CoNLL 2003 dataset."
    server.script(results(row("91.25")))
    show(page, prompted(write(tmp_path, {"a.tex": text}) / "a.tex"))
    expect(page.locator("blockquote mark")).to_have_text(["91.25", "CoNLL 2003"])


def test_markup_in_a_title_a_cell_or_a_reply_stays_text(page, server, tmp_path):
    server.script(results(row("93.1", dataset=NASTY, model=NASTY)))
    paper = ner_paper("Net", "93.1", [(NASTY_TEX, "90.2")], title=NASTY_TEX)
    run = run_of(tmp_path, {"a<b>": paper}, model="toy", base_url=server.url, tokenizer="estimate", all_rows=True)
    show(page, run)
    for place in ("#paper h2", ".result >> nth=0", "#evidence table"):
        expect(page.locator(place)).to_contain_text("</script><script>window.ran = 1</script><img src=x")
    sotakit.boards(run, tmp_path / "site")
    for file in [run.path.with_name("report.html"), tmp_path / "site/evidence-1.html"]:
        page.goto(file.as_uri())
        expect(page.locator("body")).to_contain_text("<img src=x")
        assert page.evaluate("window.ran") is None and page.locator("img").count() == 0


@pytest.mark.parametrize("name", ["report.html", "site/index.html"])
def test_nothing_widens_the_page_on_a_phone(page, tmp_path, name):
    run = sotakit.extract(EXAMPLES, tmp_path / "run", jobs=1, all_rows=True)
    sotakit.report(run, tmp_path / "report.html")
    sotakit.boards(run, tmp_path / "site")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / name).as_uri())
    page.wait_for_selector("table")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert str(tmp_path) not in json.dumps([file.read_text() for file in (tmp_path / "site").iterdir()])
