import csv
import json
import re
from html.parser import HTMLParser

import pytest
from support.fake_server import error, paper_of, read_off, results, row
from support.papers import labelled_papers, write
from support.paths import EXAMPLES
from support.running import command

import sotakit
from sotakit import SotakitError
from sotakit.readers.annotations import Entry, write_annotation
from sotakit.readers.converted import standing_of


@pytest.fixture
def folder(tmp_path):
    return labelled_papers(tmp_path / "in", 20)


@pytest.fixture
def good_and_bad(prompted, server, folder):
    """The bad one invents its score on every paper but the first four."""
    server.reply = read_off
    good = prompted(folder, "good", model="gpt-4o", prompt="zero-shot")
    server.reply = lambda body: (
        read_off(body) if re.search(r" [0-3]\.25", paper_of(body)) else results(row("777.7", "Toy"))
    )
    return good, prompted(folder, "bad", model="gpt-4o-mini", prompt="drop-1")


def test_every_measure_is_what_score_gives_for_a_run_and_for_its_zip(example_run, tmp_path):
    zipped = sotakit.submit(example_run, tmp_path / "theirs.zip")
    compared = sotakit.compare([example_run, zipped, example_run], EXAMPLES, rouge=True)
    scores = {name: value for name, value in sotakit.score(example_run, EXAMPLES).items() if "papers" not in name}
    assert [run["name"] for run in compared["runs"]] == ["run", "theirs.zip", "run (2)"]
    for run in compared["runs"]:
        assert {name: estimate["value"] for name, estimate in run["measures"].items()} == scores
    for run in compared["runs"][1:]:
        assert {(t["difference"], t["p_holm"], t["significant"]) for t in run["against_baseline"].values()} == {
            (0, 1, False)
        }
        assert run["differing_papers"] == []
    assert [run["usage"]["cost"] for run in compared["runs"]] == [0, None, 0]
    assert "SUMMARY_R1" not in sotakit.compare([example_run], EXAMPLES)["runs"][0]["measures"]


def test_a_worse_run_is_told_apart_with_its_errors_and_cost(good_and_bad, folder):
    bad, good = sotakit.compare(good_and_bad[::-1], folder, baseline=good_and_bad[0], measure="TUPLE_f1")["runs"]
    test = bad["against_baseline"]["TUPLE_f1"]
    assert (good["against_baseline"], test["difference"], test["significant"]) == (None, -66.67, True)
    assert test["low"] < test["difference"] < test["high"] < 0
    assert bad["errors"] == {"right": 4, "missed": 16, "wrong_number": 0, "wrong_name": 0, "extra": 0}
    assert (bad["usage"]["not_in_paper"], good["usage"]["not_in_paper"]) == (80, 0)
    assert (good["usage"]["calls"], good["usage"]["prompt_tokens"], good["usage"]["cost"]) == (20, 2000, 0.009)
    assert bad["differing_papers"][0]["paper"] == "p004"
    assert sotakit.compare(good_and_bad, folder, raw=True)["runs"][1]["errors"]["extra"] == 16


def test_a_run_from_the_cache_costs_what_its_replies_did(good_and_bad, prompted, folder):
    again = prompted(folder, model="gpt-4o", prompt="zero-shot")
    assert again.info["usage"]["cost"] == 0
    assert sotakit.compare([again], folder)["runs"][0]["usage"]["cost"] == 0.009


def test_runs_over_different_papers_are_compared_on_what_they_share(good_and_bad, prompted, server, folder):
    server.reply = lambda body: error(400) if " 1.25" in paper_of(body) else read_off(body)
    few = prompted([folder / f"p00{n}" for n in range(5)], "few")
    done = command("compare", good_and_bad[0].path, few.path, "--gold", folder, "--json")
    compared = json.loads(done.stdout)
    assert "good has 20, few has 5), and are compared on the 5 they share" in done.stderr
    assert [(run["usage"]["calls"], run["usage"]["failed"]) for run in compared["runs"]] == [(5, 0), (4, 1)]
    assert compared["runs"][1]["measures"]["CLASSIFY_GeneralAcc"]["value"] == 80
    with pytest.raises(SotakitError, match="share no paper"):
        sotakit.compare([few, prompted(folder / "p019")], folder)


def test_papers_are_split_by_whether_the_catalogue_has_their_benchmarks(tmp_path):
    seen = write_annotation([Entry("Node Classification", "cora", "Accuracy", "85.3")])
    new = write_annotation([Entry("Node Classification", "BuoyGraph", "Accuracy", "61.2")])
    write(
        tmp_path,
        {"gold/a/annotations.json": seen, "gold/b/annotations.json": new, "gold/c/annotations.json": "unanswerable"},
    )
    write(tmp_path, {f"ours/{paper}/annotations.json": seen for paper in "abc"})
    compared = sotakit.compare([tmp_path / "ours"], tmp_path / "gold")
    assert (compared["seen_papers"], compared["unseen_papers"]) == (1, 1)
    assert [compared["runs"][0][split]["TUPLE_f1"]["value"] for split in ("seen", "unseen")] == [100, 0]


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        assert {"src", "href"}.isdisjoint(dict(attributes))

    def handle_data(self, data):
        self.text += data


def test_every_format_keeps_a_hostile_name_as_text(good_and_bad, folder, tmp_path):
    name = "=1+1 <script>|[b]_%\\end\x1b[2J"
    runs = [good_and_bad[0].path.rename(tmp_path / name), good_and_bad[1].path]
    files = {ending: tmp_path / f"out/c.{ending}" for ending in ("md", "tex", "csv", "json", "html")}
    done = command("compare", *runs, "--gold", folder, *(f"--out={path}" for path in files.values()))
    texts = {ending: path.read_text(encoding="utf-8-sig") for ending, path in files.items()}
    assert (done.returncode, "\x1b" in done.stdout + "".join(texts.values())) == (0, False)
    assert name[:-4] in done.stdout
    assert r"| =1+1 \<script\>\|\[b\]\_%\\end" in texts["md"]
    assert r"\textless{}script\textgreater{}\textbar{}{[}b{]}\_\%\textbackslash{}end" in texts["tex"]
    good, bad = csv.DictReader(texts["csv"].splitlines())
    assert (good["run"][:5], good["TUPLE_f1"], bad["TUPLE_f1_difference"]) == ("'=1+1", "100.0", "-66.67")
    assert json.loads(texts["json"])["baseline"] == name
    page = Tags(texts["html"])
    assert ("script" in page.tags, page.tags.count("circle")) == (False, 8)
    assert name[:-4] in page.text
    assert "by context and prompt" in page.text
    assert command("compare", *runs, "--gold", folder, "--format", "markdown").stdout == texts["md"]
    assert standing_of("c.md", lambda count: files["md"].read_bytes()[:count]) is None  # it is not taken for a paper


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "tuple_f1"}, "did you mean TUPLE_f1"),
        ({"measure": "SUMMARY_R1"}, "Add --rouge"),
        ({"baseline": "other"}, "none of the runs"),
        ({"resamples": 3}, "Give 100 to"),
        ({"out": "table.docx"}, "names no format"),
    ],
)
def test_a_wrong_option_says_what_to_give(example_run, options, message):
    with pytest.raises(SotakitError, match=message):
        sotakit.compare([example_run], EXAMPLES, **options)
