"""Drives the review page in headless Chromium, as a single file and from the server."""

import json
import shutil

import pytest
from support.chromium import chromium  # noqa: F401
from support.fake_server import results, row
from support.labelling import labels, paper_with, table
from support.papers import write
from support.paths import EXAMPLES, STORED
from support.pdf_maker import HEIGHT, LEFT, RESULTS, note
from support.publishing import NASTY, NASTY_TEX, ner_paper, run_of
from support.review_page import Reviewer, expect, is_in_view
from support.reviewing import CRANE, FIRST, HERON, STORK, TABLES, labelled_run, on_table, papers_in, shown, store
from support.running import command

import sotakit

file_only = pytest.mark.parametrize("me", ["file"], indirect=True)
served_only = pytest.mark.parametrize("me", ["served"], indirect=True)
PHONE = {"width": 390, "height": 740}


@pytest.fixture(params=["served", "file"])
def me(chromium, request):  # noqa: F811
    reviewer = Reviewer(chromium.new_context(), request.param == "served")
    yield reviewer
    reviewer.close()
    assert not reviewer.faults


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    return labelled_run(write(papers_in(folder / "papers"), {"broken.tex": ""}), folder / "run")


@pytest.fixture
def run(labelled, tmp_path):
    return sotakit.Run(shutil.copytree(labelled.path, tmp_path / "run"))


def test_the_first_look_says_what_to_do_and_search_finds_a_header_and_a_failure(me, run):
    page = me.open(run)
    expect(page.locator("#selected")).to_contain_text("Click a header to correct its label")
    expect(page.locator("#legend .key")).to_contain_text(["our label", "own score", "doubtful", "reviewed"])
    expect(page.locator("#summary")).to_contain_text("1 failed")
    expect(page.locator("#papers li").first).to_contain_text("broken")
    page.keyboard.type("/tiny\n")
    expect(page.locator("#paper h2")).to_have_text("Crane")
    expect(page.locator("#papers li")).to_have_count(1)
    page.keyboard.type("/broken\n")
    expect(page.locator("#paper")).to_contain_text("it is empty")


def test_the_least_certain_paper_and_table_come_first(me, run):
    lines = [json.loads(line) for line in (run.path / "results.jsonl").read_text().splitlines()]
    for line in lines:
        for labelled in line["tables"]:
            probability = 0.2 if (line["paper"], labelled["table"]) == (HERON, 1) else 0.9
            labelled["probabilities"] = [[*place, probability] for *place, _ in labelled["probabilities"]]
    (run.path / "results.jsonl").write_text("".join(json.dumps(line) + "\n" for line in reversed(lines)))
    page = me.open(run)
    expect(page.locator("#papers .item").first).to_have_text("Table 220% sure")
    expect(page.locator("td.doubtful")).to_have_text(["50.5", "40.6", "52.7", "43.8"])


def test_a_table_is_set_right_by_mouse_with_one_action_for_each_header(me, run):
    answers, page = (run.path / "results.jsonl").read_bytes(), me.open(run, HERON)
    me.correct("Small", dataset="RopeBank")
    page.locator("thead .label").nth(2).hover()
    page.locator("thead .label").nth(2).get_by_role("button").click()
    page.locator("tr", has_text="Mid").get_by_role("button", name="baseline").click()
    expect(page.locator("td.rejected")).to_have_text(["11", "12", "13"])
    page.click("#accept")
    expect(page.locator("#about h3")).to_have_text("Table 2")
    found = shown(me.stored(), "dataset", "own", "review")
    assert not found.keys() & {"11", "12", "13"} and found["52.7"] == ("Toy", True, None)
    assert [found[score] for score in ("60.2", "71.2", "72.3")] == [
        ("RopeBank", False, "edited"),
        ("Toy", True, "edited"),
        ("Toy", True, "accepted"),
    ]
    assert (run.path / "results.jsonl").read_bytes() == answers


def test_a_review_by_keyboard_completes_names_and_survives_a_reload(me, run):
    page = me.open(run, HERON)
    me.press("ArrowDown", "x", "ArrowRight", "Enter")
    page.keyboard.type("rope")
    expect(page.locator("#choices li")).to_contain_text(["RopeBankin this paper"])
    page.fill("[name=dataset]", "gsm8")
    expect(page.locator("#choices li").first).to_have_text("GSM8Kknown")
    me.press("ArrowDown", "Enter", "ArrowDown", "ArrowDown", "o", "ArrowRight", "y")
    me.stored()
    page.reload()
    expect(page.locator("thead .label").nth(3)).to_contain_text("GSM8K")
    found = shown(run, "dataset", "own", "review")
    assert "13" not in found and (found["72.3"], found["60.2"]) == (("GSM8K", True, "edited"), ("Small", False, None))
    assert found["61.3"] == ("Small", True, "accepted")


def test_twenty_two_own_scores_are_set_right_in_two_edits(me, run):
    page = me.open(run, STORK)
    page.get_by_text("Whole table", exact=True).click()
    page.fill("[name=dataset]", "RopeBank")
    page.click("[name=subset]")
    page.get_by_role("option", name="Each column's header").click()
    found = shown(me.stored(), "dataset", "subset", "own", paper=STORK)
    own = [(dataset, subset) for dataset, subset, is_own in found.values() if is_own]
    assert sorted(own) == sorted([("RopeBank", f"Benchmark{n}") for n in range(11)] * 2)


def test_a_correction_is_repeated_under_the_same_header_and_undone_as_one(me, run):
    def datasets():
        return shown(me.stored(), "dataset", "review")["52.7"], shown(run, "dataset", paper=CRANE)["75.5"]

    page = me.open(run, HERON)
    me.correct("Toy", dataset="RopeBank")
    page.get_by_role("button", name="In 2 tables of 2 papers").click()
    assert datasets() == (("RopeBank", None), "RopeBank")
    me.press("u")
    assert datasets() == (("Toy", None), "Toy") and shown(run, "dataset")["72.3"] == "RopeBank"


def test_a_correction_of_one_number_is_offered_for_its_column(me, run):
    me.open(run, HERON)
    me.correct("63.4", metric="F1")
    assert [shown(me.stored(), "metric")[score] for score in ("63.4", "60.2")] == ["F1", "Accuracy"]
    me.page.get_by_role("button", name="In its whole column").click()
    assert [shown(me.stored(), "metric")[score] for score in ("60.2", "70.1")] == ["F1", "Accuracy"]


def test_decided_baselines_follow_their_columns_names(me, run):
    me.open(run, HERON)
    me.correct("Toy", dataset="RopeBank")
    me.cell("71.2").click()
    me.press("y")
    me.correct("Old", system="Older")
    me.correct("Toy", task="Knot Untangling")
    found = shown(me.stored(), "task", "dataset", "model")
    assert [found["71.2"], found["70.1"]] == [("Knot Untangling", "RopeBank", name) for name in ("Mid", "Older")]


def test_what_is_typed_is_kept_by_accept_and_through_a_rejection(me, run):
    page = me.open(run, HERON)
    me.correct("63.4", dataset="Knots")
    me.press("x", "x")
    me.cell("Toy").click()
    page.fill("[name=dataset]", "RopeBank")
    page.click("#accept")
    assert [shown(me.stored(), "dataset")[score] for score in ("72.3", "63.4")] == ["RopeBank", "Knots"]


@file_only
def test_a_download_describes_its_tables_as_the_run_does(me, run):
    me.open(run, HERON)
    me.press("a")
    downloaded = json.loads(me.downloaded().read_text())["tables"]
    store(run, on_table(run, action="accept-table"))
    assert downloaded == json.loads((run.path / "review.json").read_text())["tables"] != {}


def test_a_double_click_accepts_one_table(me, run):
    me.open(run, HERON).dblclick("#accept")
    assert [shown(me.stored(), "review")[score] for score in ("72.3", "52.7")] == ["accepted", None]


def test_two_tabs_lose_nothing(me, run):
    older = me.open(run, HERON)
    me.page = me.new_tab()
    me.open(run, HERON)
    me.correct("Toy", dataset="RopeBank")
    expect(me.page.locator("#saved")).not_to_have_text("Saving…")
    me.page = older
    me.correct("Small", dataset="Knots")
    assert [shown(me.stored(), "dataset")[score] for score in ("72.3", "63.4")] == ["RopeBank", "Knots"]


def test_a_rejected_paper_is_struck_out_until_it_is_restored(me, run):
    page = me.open(run, HERON)
    me.press("n")
    expect(me.cell("72.3")).to_have_css("text-decoration-line", "line-through")
    expect(page.locator("#papers li[aria-current=true]")).to_contain_text("rejected")
    assert shown(me.stored(), "dataset") == {}
    page.get_by_role("button", name="Restore its results").click()
    assert "72.3" in shown(me.stored(), "dataset")


def test_undo_reaches_a_decision_that_the_run_has_stored(me, run):
    store(run, on_table(run, {"cols": [2], "skip": True}))
    page = me.open(run, HERON)
    expect(page.locator("td.rejected")).to_have_count(3)
    me.press("u")
    expect(page.locator("td.rejected")).to_have_count(0)
    assert "72.3" in shown(me.stored(), "dataset")


def test_a_cell_added_where_systems_are_columns_has_its_columns_system_and_its_rows_dataset(me, run):
    me.open(run, CRANE)
    me.cell("33.3").click()
    me.press("x")
    found = shown(me.stored(), "model", "dataset", "own", "review", paper=CRANE)
    assert found["33.3"] == ("Crane", "Tiny", True, "added") and "30.9" not in found


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, PHONE], ids=["desk", "phone"])
def test_a_linked_cell_is_in_view_with_its_names_its_papers_title_and_the_buttons(me, run, size):
    me.page.set_viewport_size(size)
    page = me.open(run)
    page.goto(f"{page.url.partition('#')[0]}#paper={STORK}&result={shown(run, 'id', paper=STORK)['48.20']}")
    expect(page.locator("td.here")).to_have_text("48.20")
    names = page.locator("tr", has=page.locator("td.here")).get_by_text("Stork38").all()
    assert any(map(is_in_view, names)) and is_in_view(me.cell("Benchmark10"))
    assert all(is_in_view(page.locator(each)) for each in ("td.here", "#paper h2", "#accept", "[name=dataset]"))
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


@pytest.mark.parametrize("is_turned", [False, True])
def test_a_pdfs_table_is_shown_as_printed_with_the_number_marked(me, tmp_path, is_turned):
    pdf = note()
    if is_turned:
        pdf.canvas.translate(HEIGHT, 0)
        pdf.canvas.rotate(90)
    pdf.text(LEFT, pdf.table(LEFT, 300, RESULTS, (125, 168, 206)), "Table 1: Results on CoNLL 2003.")
    said = {"Note": [labels(dataset="CoNLL 2003", metric="{r1}", role={"r4": "main"})]}
    run = labelled_run(pdf.save(tmp_path / "note.pdf"), tmp_path / "run", said)
    (tmp_path / "note.pdf").unlink()
    page = me.open(run)
    me.cell("93.62").click()
    expect(page.locator("#printed")).to_contain_text("page 1")
    left, top, ink = page.locator("#printed .spot").evaluate("""async (spot) => {
        const image = spot.parentElement.querySelector("img");
        await image.decode();
        const drawn = new OffscreenCanvas(image.width, image.height).getContext("2d");
        drawn.drawImage(image, 0, 0, image.width, image.height);
        const { data } = drawn.getImageData(spot.offsetLeft, spot.offsetTop, spot.offsetWidth, spot.offsetHeight);
        return [spot.offsetLeft / image.width, spot.offsetTop / image.height, 4 * data.filter((v) => v < 128).length / 3 / data.length];
    }""")  # noqa: E501
    assert left > 0.75 and top > 0.55 and 0.08 < ink < 0.5


def test_a_boards_row_leads_to_its_evidence_and_back(me, run, tmp_path):
    page = me.open(run, HERON)
    me.correct("Small", dataset="RopeBank")
    me.stored()
    if me.is_served:
        page.get_by_role("link", name="Boards").click()
    else:
        sotakit.boards(run, tmp_path / "site")
        page.goto((tmp_path / "site" / "index.html").as_uri())
    page.get_by_role("link", name="RopeBank").first.click()
    page.get_by_role("link", name="63.4").first.click()
    expect(page.locator("td.here")).to_have_text("63.4")
    expect(page.locator("#paper h2")).to_have_text("Heron")
    expect(page.locator("#accept")).to_be_visible(visible=me.is_served)
    evidence = page.url
    page.get_by_role("link", name="Back to the board").click()
    expect(page.locator("h1")).to_contain_text("RopeBank")
    page.goto(evidence.replace(HERON, "unknown"))
    expect(page.locator("#paper h2")).to_contain_text("no paper “unknown”")
    expect(page.locator(".grid")).to_have_count(0)


def test_decisions_that_no_longer_fit_are_listed_until_they_are_discarded(me, run, tmp_path):
    store(run, on_table(run, {"cols": [2], "dataset": "RopeBank"}))
    changed = paper_with(tmp_path, table(FIRST.replace("72.3", "72.9")), TABLES["Heron"][1], name=HERON)
    page = me.open(labelled_run(changed, run.path))
    page.get_by_role("button", name="1 decision no longer fits").click()
    expect(page.locator(".card")).to_contain_text("column 3, dataset = RopeBank")
    page.get_by_role("button", name="Discard").click()
    assert sotakit.misfits(me.stored()) == []


@served_only
def test_a_decision_that_a_stopped_server_missed_is_told_and_can_be_downloaded(me, run):
    page = me.open(run, HERON)
    page.wait_for_load_state("networkidle")
    me.server.close()
    me.correct("Toy", dataset="RopeBank")
    expect(page.locator("#notice")).to_contain_text("1 decision not saved")
    assert command("review", run.path, me.downloaded()).returncode == 0
    assert shown(run, "dataset")["72.3"] == "RopeBank"
    page.close()
    me.faults[:] = [fault for fault in me.faults if "ERR_CONNECTION" not in fault]


@file_only
def test_keys_typed_before_the_first_paper_opens_are_not_lost(me, run):
    me.page.add_init_script("""
        const released = new Promise((resolve) => (window.release = resolve));
        const read = Response.prototype.json;
        Response.prototype.json = function () { return released.then(() => read.call(this)); };
    """)
    me.page.goto(sotakit.report(run, run.path.with_name("report.html")).as_uri())
    me.page.keyboard.type("/Crane\na")
    expect(me.page.locator("#paper h2")).to_have_count(0)
    me.page.evaluate("release()")
    expect(me.page.locator("#papers li")).to_have_count(1)
    expect(me.page.locator("#about")).to_contain_text("accepted")


def test_the_page_shows_what_the_export_has_of_a_reviewed_run_of_format_1(me, tmp_path):
    run = sotakit.Run(shutil.copytree(STORED / "all-rows-run-1", tmp_path / "run"))
    page = me.open(run)
    for paper in ("gated-span-tagger", "lantern-detector"):
        on_page = page.evaluate(
            """async (id) => {
                await openPaper(data.papers.find((paper) => paper.id === id));
                const scores = state.paper.detail.tables.flatMap((table) => viewOf(state.paper, table).scores);
                return scores.map(({ text, names, mark }) => [text, names.dataset, names.metric, names.system, mark]);
            }""",
            paper,
        )
        records = [r for r in run.records() if r["paper"] == paper and r["likely"] and r["row"]]
        exported = [[r[name] for name in ("score", "dataset", "metric", "model", "review")] for r in records]
        assert exported and sorted(on_page, key=str) == sorted(exported, key=str)


def test_an_ungrounded_claim_is_in_sight_and_gets_its_score_by_a_click(me, server, prompted):
    server.script(results(row("99.99")))
    page = me.open(prompted())
    expect(page.locator(".card")).to_contain_text("99.99")
    if not me.is_served:
        expect(page.locator("#summary")).to_contain_text("1 ungrounded")
    page.get_by_role("button", name="Take its score from a table").click()
    page.get_by_role("button", name="Table 2").click()
    me.cell("93.62 ± 0.08").click()
    found = [(record["score"], record["row"], record["review"]) for record in me.stored().records()]
    assert found == [("93.62", 5, "edited")]


def test_a_sentence_is_marked_after_characters_that_javascript_counts_twice(me, server, prompted, tmp_path):
    text = r"\section{Results} 𝓧 🙂 Our model reaches an F1 of 91.25 on the CoNLL 2003 dataset."
    server.script(results(row("91.25")))
    page = me.open(prompted(write(tmp_path, {"a.tex": text}) / "a.tex"))
    expect(page.locator("blockquote mark")).to_have_text(["91.25", "CoNLL 2003"])
    page.fill("[name=split]", "test")
    me.press("Enter", "x", "a")
    assert shown(me.stored(), "split", "review", paper="a") == {"91.25": ("test", "edited")}


@file_only
def test_gold_is_counted_as_score_counts_it_and_a_miss_leads_to_its_cell(me, tmp_path):
    run = sotakit.extract(EXAMPLES / "gated-span-tagger", tmp_path / "run", jobs=1)
    lines = ("CoNLL 2003 (English)#F1#93.62", "WNUT#F1#55.55", "WNUT#Recall#95.27")
    text = "\n".join(f"Named Entity Recognition (NER)#{line}" for line in lines)
    gold = write(tmp_path / "gold", {"gated-span-tagger/annotations.txt": text})
    page, scores = me.open(run, gold=gold), sotakit.score(run, gold)
    expect(page.locator("#summary")).to_contain_text("1 hit · 2 misses · 1 extra")
    assert (scores["TUPLE_precision"], round(scores["TUPLE_recall"])) == (50, 33)
    page.locator("#summary").get_by_role("button", name="2 misses").click()
    for score, verdict in {"93.62": "hit", "90.74": "extra", "55.55": "not in the paper"}.items():
        expect(page.locator(".card", has_text=score)).to_contain_text(verdict)
    page.locator(".card", has_text="95.27").get_by_role("button").click()
    expect(page.locator("td.here")).to_contain_text("95.27")


def test_markup_in_a_title_a_cell_or_a_reply_stays_text(me, server, tmp_path):
    server.script(results(row("93.1", dataset=NASTY, model=NASTY)))
    paper = ner_paper("Net", "93.1", [(NASTY_TEX, "90.2")], title=NASTY_TEX)
    run = run_of(tmp_path, {"a<b>": paper}, model="toy", base_url=server.url, tokenizer="estimate", all_rows=True)
    sotakit.boards(run, tmp_path / "site")
    page = me.open(run)
    for address in (me.url, (tmp_path / "site/evidence-1.html").as_uri()):
        page.goto(address)
        for place in ("#paper h2", "#papers .title", ".grid tbody"):
            expect(page.locator(place)).to_contain_text("</script><script>window.ran = 1</script><img src=x")
        assert page.evaluate("window.ran") is None and page.locator("img").count() == 0


@file_only
def test_nothing_widens_the_site_on_a_phone_and_it_holds_no_path(me, run, tmp_path):
    sotakit.boards(run, tmp_path / "site")
    me.page.set_viewport_size({"width": 360, "height": 700})
    for name in ("index.html", "evidence-1.html"):
        me.page.goto((tmp_path / "site" / name).as_uri())
        me.page.wait_for_selector("table")
        assert me.page.evaluate("document.documentElement.scrollWidth") <= 360
    assert str(tmp_path) not in json.dumps([file.read_text() for file in (tmp_path / "site").iterdir()])
