"""Damaged runs and mistaken files: each gets the right value, or a message that leads on."""

import csv
import errno
import gzip
import json
import logging
import shutil
from functools import partial

import pytest
from support.papers import generated_papers, write
from support.paths import STORED
from support.publishing import decide, ner_paper, on, run_of

import sotakit
from sotakit import Run, SotakitError
from sotakit.leaderboards.aliases import Aliases
from sotakit.output.tables import latex_text
from sotakit.paper.numbers import first_value
from sotakit.readers.annotations import read_annotations

LINE = "Named Entity Recognition (NER)#CoNLL 2003 (English)#F1#93.62"


@pytest.fixture
def run(tmp_path):
    return Run(shutil.copytree(STORED / "run-1", tmp_path / "run"))


def test_an_exported_value_counts_its_unit(tmp_path):
    with sotakit.export(STORED / "all-rows-run-1", tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        values = {row["score"]: row["value"] for row in csv.DictReader(file)}
    assert (float(values["204M"]), float(values["93.62"])) == (204_000_000, 93.62)
    assert [first_value(text).full_value for text in ("900k", "8.2M", "7B")] == [900_000, 8_200_000, 7_000_000_000]


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: b"", lambda data: gzip.compress(b"{}")])
def test_extracting_again_mends_a_damaged_copy_of_a_paper(tmp_path, caplog, damage):
    run = run_of(tmp_path, {"a": ner_paper("Tagger", "93.2")})
    paper, (copy,) = run.paper("a"), run.path.glob("papers/*/*.gz")
    copy.write_bytes(damage(copy.read_bytes()))
    with pytest.raises(SotakitError, match="no readable copy"):
        run.paper("a")
    with pytest.raises(SotakitError, match="no whole copy"):
        sotakit.merge([run], tmp_path / "merged")
    assert run_of(tmp_path, {}).paper("a") == paper
    assert "done again: a" in caplog.text


@pytest.mark.parametrize("header", ["Task#Dataset#Metric#Score\n", "task # dataset # metric # value\r\n\r\n"])
def test_a_header_line_is_no_gold(run, tmp_path, caplog, header):
    plain, headed = (
        write(tmp_path / name, {"gated-span-tagger/annotations.txt": text})
        for name, text in {"plain": LINE, "headed": header + LINE}.items()
    )
    assert sotakit.score(run, headed) == sotakit.score(run, plain)
    assert sotakit.score(run, headed)["TUPLE_recall"] == 100
    assert "annotations.txt" not in caplog.text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("T#D#F1#93,62", "'93,62' has a decimal comma"),
        ("T#D#F1#0,936", "'0,936' has a decimal comma"),
        ("T#D#F1#93.62#BERT", "'F1#93.62' ends in a number"),
        ('[{"Task": "T", "Dataset": "D", "Metric": "F1", "Value": "93.62"}]', "the key 'Value' and no Score"),
        ('[{"Task": "T", "Data set": "D", "Metric": "F1", "Score": "93.62"}]', "the key 'Data set' and no Dataset"),
        ("T#D#Reward#1,234", None),
        ("T#D##Params#12,345,678", None),
        ('[{"Task": "T", "Dataset": "D", "Metric": "F1", "Score": "93.62", "Model": "BERT"}]', None),
    ],
)
def test_gold_that_may_be_misread_is_warned_of(tmp_path, caplog, text, said):
    read_annotations(write(tmp_path, {"a/annotations.txt": text}))
    if said is None:
        assert not caplog.messages
    else:
        assert said in caplog.text and "annotations.txt" in caplog.text


def test_a_spreadsheet_as_gold_is_told_what_gold_is(run, tmp_path):
    with pytest.raises(SotakitError, match=r"gold.csv: is one file.* <id>/annotations.json"):
        sotakit.score(run, write(tmp_path, {"gold.csv": "id,task\n"}) / "gold.csv")


def with_aliases(run, text):
    return sotakit.boards(run, aliases=write(run.path.parent, {"names.toml": text}) / "names.toml")


@pytest.mark.parametrize("date", ['"May 2024"', '"31.05.2024"', '"2024-13"', '"2024-02-31"', "2024.05"])
def test_a_bad_date_in_an_alias_file_is_shown_good_ones(run, date):
    with pytest.raises(SotakitError, match=r'papers.a.date: .* is not a date; write it like "2024", "2024-05"'):
        with_aliases(run, f"[papers.a]\ndate = {date}")


def test_a_name_with_a_point_needs_no_quotes_in_an_alias_file(tmp_path):
    text = '[system]\nLlama-3.1-8B = "L"\nOld = "O"\n[direction]\nAP0.5 = "lower"\n'
    text += "[papers.2403.08290]\ndate = 2024\n[papers.2403.04652v2]\n[papers.2403]\ndate = 2023"
    aliases = Aliases.load(write(tmp_path, {"names.toml": text}) / "names.toml")
    assert (aliases.system, aliases.direction) == ({"Llama-3.1-8B": "L", "Old": "O"}, {"AP0.5": "lower"})
    dates = {paper: facts.date for paper, facts in aliases.papers.items()}
    assert dates == {"2403.08290": "2024", "2403.04652v2": None, "2403": "2023"}


def test_reviewed_only_says_when_nothing_is_reviewed(run, tmp_path, caplog):
    for make in (sotakit.boards, partial(sotakit.export, out=tmp_path / "results.csv")):
        caplog.clear()
        make(run, reviewed_only=True)
        assert "nothing is reviewed yet" in caplog.text
    with pytest.raises(SotakitError, match=r"no reviewed result on 'Cora'.*sotakit serve"):
        sotakit.table(run, dataset="Cora", reviewed_only=True)


def test_an_alias_that_matches_nothing_is_named(run, caplog):
    good = '[dataset]\n"conll-2003 english" = "C"\n[metric]\nF1 = "F"\n[direction]\nF = "lower"\n[papers.harbour-vlm]'
    with_aliases(run, good)
    assert not caplog.messages
    with_aliases(run, '[dataset]\nCiteser = "C"\n[direction]\nSway = "lower"\n[papers.harbor-vlm]\ndate = 2024')
    assert caplog.messages[0].endswith(
        "3 name(s) match nothing in the runs: [dataset] Citeser (did you mean Citeseer?); [direction] Sway; "
        "[papers] harbor-vlm (did you mean harbour-vlm?)"
    )


@pytest.mark.parametrize("damaged", ['{"format_version": 1, "decis', '{"format_version": 1, "decisions": [{}]}'])
def test_a_damaged_review_is_set_aside_by_the_next(run, damaged):
    write(run.path, {"review.json": damaged, "review.damaged-1.json": "older"})
    with pytest.raises(SotakitError, match="replace it with `sotakit review"):
        run.records()
    with pytest.raises(SotakitError, match="Nothing was stored"):
        decide(run, {"paper": "unknown", "action": "no-results"})
    assert (run.path / "review.json").read_text() == damaged
    decide(run, on(run, "93.62", "accept"))
    assert [record["score"] for record in run.records() if record["review"]] == ["93.62"]
    assert [path.read_text() for path in sorted(run.path.glob("review.damaged-*"))] == ["older", damaged]


def test_a_review_of_a_later_format_is_not_set_aside(run):
    write(run.path, {"review.json": '{"format_version": 99, "decisions": []}'})
    with pytest.raises(SotakitError, match="Upgrade sotakit"):
        decide(run, on(run, "93.62", "accept"))


@pytest.mark.parametrize("refuser", ["filelock.FileLock.acquire", "os.replace"])
def test_a_read_only_run_is_called_that(run, monkeypatch, refuser):
    def refuse(*_):  # permissions would not stop a test that runs as root
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(refuser, refuse)
    with pytest.raises(SotakitError, match=r"run: cannot be written \(Read-only file system\). Make it writable"):
        decide(run, on(run, "93.62", "accept"))


def test_ctrl_c_after_overwrite_does_not_advise_starting_afresh(tmp_path, caplog):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with caplog.at_level(logging.INFO, "sotakit"), pytest.raises(KeyboardInterrupt):
        sotakit.extract(
            generated_papers(tmp_path / "in", 2), tmp_path / "run", jobs=1, overwrite=True, progress=interrupt
        )
    assert "1 finished paper(s) are kept" in caplog.text and "without --overwrite to resume" in caplog.text


@pytest.mark.parametrize("paper", ["../x", "/x", "..", "..\\x"])
def test_an_id_that_is_a_path_is_not_submitted(run, tmp_path, paper):
    for name in ("run.json", "results.jsonl"):
        write(run.path, {name: (run.path / name).read_text().replace('"harbour-vlm"', json.dumps(paper))})
    with pytest.raises(SotakitError, match="cannot name a folder"):
        sotakit.submit(run.path, tmp_path / "s.zip")
    assert list(tmp_path.iterdir()) == [run.path]


def test_latex_holds_no_symbol_that_stops_pdflatex():
    assert latex_text("a\ufffdb\x1b 🔥 x⁴ 𝑥") == "a?b? ? x4 x"
    assert latex_text("Łódź ± 5° – “ok”† ↑ 模型") == "Łódź ± 5° – “ok”† ↑ 模型"
