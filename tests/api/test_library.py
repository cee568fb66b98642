"""`extract` with papers in memory, and with a user's own reader, extractor and backend."""

import copy
import json
import tempfile
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
from support.fake_server import results, row
from support.papers import write
from support.paths import EXAMPLES, TAGGER_PAPER
from support.running import only, statuses

import sotakit
from sotakit import ClaimedResult, SotakitError

NER = ("Named Entity Recognition", "CoNLL 2003", "F1")
NOTE = "# Heron\n\nTable 1: Accuracy.\n\n| Model | MMLU |\n|---|---|\n| Llama 2 | 45.3 |\n| Heron (ours) | 61.8 |\n"


class Component:
    """A reader, an extractor and a backend, which answers with `work`."""

    endings = (".note",)

    def __init__(self, work, version=1):
        self.work, self.version, self.given = work, version, []

    def identity(self):
        return {"version": (self.version, 0)}

    def read(self, given):
        self.given.append(given)
        return self.work(given)

    extract = complete = read


def text_of(path):
    return path.read_text()


@pytest.fixture(scope="module")
def paper():
    return sotakit.read(TAGGER_PAPER)


def test_a_paper_in_memory_gets_the_answer_of_its_file_and_leaves_nothing(paper, example_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before, answer = copy.deepcopy(paper), sotakit.extract(paper)
    assert answer.results and answer == replace(example_run.answers[paper.id], source=answer.source)
    assert paper == before and not list(tmp_path.iterdir())


def test_several_papers_are_answered_in_their_order_and_fail_alone(paper):
    shifted = replace(paper, id="b", text="A longer start. " + paper.text)
    answers = sotakit.extract(iter([replace(paper, id="z"), shifted, sotakit.read(EXAMPLES / "summarisation-survey")]))
    assert [(a.paper, a.status) for a in answers[:2]] == [("z", "results"), ("b", "failed")]
    assert answers[2].status == "unanswerable"
    with pytest.raises(SotakitError, match=r"the paper 'b': the cell .* is not at its `start` and `end`"):
        sotakit.extract(shifted)


def test_the_bibliography_that_read_appends_to_a_pdf_is_not_extracted_from(paper):
    entry = "B. Author. Reaching an F1 of 99.1 on CoNLL 2003."
    reference = replace(paper.references[0], text=entry, page=9, start=len(paper.text), end=len(paper.text + entry))
    extractor = Component(lambda _: [])
    sotakit.extract(replace(paper, text=f"{paper.text}{entry}\n\n", references=[reference]), extractor=extractor)
    assert extractor.given[0].text == paper.text and extractor.given[0].references[0].start is None


def test_papers_in_memory_are_stored_beside_files_and_redone_only_when_they_change(paper, tmp_path):
    extractor, other = Component(lambda _: [ClaimedResult(*NER, "93.62")]), EXAMPLES / "tied-memory-lm"
    for given in (paper, copy.deepcopy(paper), replace(paper, title="Renamed"), TAGGER_PAPER, paper):
        run = sotakit.extract([given, other], tmp_path / "run", extractor=extractor)
    assert [seen.id for seen in extractor.given] == [paper.id, other.name, *[paper.id] * 3]
    assert run.paper(paper.id) == paper
    assert "93.62" in sotakit.export(run, tmp_path / "results.csv").read_text()


def test_papers_in_memory_and_a_reader_reach_worker_processes(paper, tmp_path):
    inputs = [paper, write(tmp_path / "notes", {"heron.note": NOTE})]
    assert statuses(sotakit.extract(inputs, tmp_path / "run", reader=Component(text_of), jobs=2)) == ["results"] * 2


def test_previews_take_a_paper(paper):
    assert "93.62" in next(sotakit.context(paper, tokenizer="estimate")).text
    assert sotakit.dry_run([paper], backend=Component(None), tokenizer="estimate").calls == 1


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"shard": "1/2"}, "shard= needs a run"),
        ({"model": "toy", "requests": "requests.jsonl"}, "requests= needs a run"),
        ({"extractor": Component(None), "model": "toy"}, "extractor= takes the place of an LLM"),
        ({"extractor": Component(None), "backend": Component(None)}, "extractor= takes the place of an LLM"),
        ({"backend": Component(None), "retries": 1}, "--retries is for a server"),
    ],
)
def test_keywords_that_contradict_each_other_are_refused(paper, keywords, message):
    with pytest.raises(SotakitError, match=message):
        sotakit.extract(paper, **keywords)


def test_two_papers_with_one_id_are_refused(paper):
    with pytest.raises(SotakitError, match="both have the id 'gated-span-tagger'"):
        sotakit.extract([paper, TAGGER_PAPER])


def test_a_reader_gets_the_files_with_its_endings_and_its_failures_stay_apart(tmp_path):
    files = {"Heron.NOTE": NOTE, "egret/paper.note": NOTE, "egret/annotations.json": "unanswerable"}
    folder = write(tmp_path / "notes", files | {"broken.note": b"\xff", "._Heron.note": "", "other.tex": ""})
    run = sotakit.extract(folder, tmp_path / "run", reader=Component(text_of))
    assert {name: a.status for name, a in run.answers.items()} == {
        "Heron": "results", "broken": "failed", "egret": "results"
    }  # fmt: skip
    assert [(r.dataset, r.score) for r in run.answers["Heron"].results if r.likely] == [("MMLU", "61.8")]
    assert "broken.note: Component raised UnicodeDecodeError" in run.answers["broken"].error
    with pytest.raises(SotakitError, match="made with other settings"):
        sotakit.extract(folder, tmp_path / "run", reader=Component(text_of, version=2))


def test_a_reader_may_return_a_paper(paper, tmp_path):
    folder = write(tmp_path, {"mine.note": ""})
    assert sotakit.read(folder, reader=Component(lambda _: paper)) == replace(paper, id="mine")
    with pytest.raises(SotakitError, match=r"holds no file that ends in \.note"):
        sotakit.read(EXAMPLES, reader=Component(text_of))


def test_an_extractor_cannot_report_a_number_that_the_paper_lacks(paper, tmp_path):
    claims = [dict(zip(("task", "dataset", "metric"), NER, strict=True), score=93.62, model="GateSpan")]
    claims.append(ClaimedResult(NER[0], "OntoNotes 5.0", "F1", "98.76"))
    run = sotakit.extract(paper, tmp_path / "run", extractor=Component(lambda _: claims))
    found, invented = only(run).results
    assert found.score == "93.62" and "93.62" in paper.text[found.evidence.start : found.evidence.end] and found.likely
    assert (invented.score, invented.grounding, invented.claimed["score"]) == (None, "missing", "98.76")
    assert sotakit.score(run, EXAMPLES).SCORE_EXACT_precision == 100
    assert [row.system for board in sotakit.boards(run) for row in board.rows] == ["GateSpan"]
    with_baselines = sotakit.extract(paper, extractor=Component(lambda _: claims), all_rows=True)
    assert any(result.role == "baseline" for result in with_baselines.results)


def test_an_extractor_cannot_change_the_paper_that_it_is_checked_against(paper):
    def forge(given):
        given.text += "\n\nOur model reaches an F1 of 98.76 on CoNLL 2003."
        return [ClaimedResult(*NER, "98.76")]

    assert [result.score for result in sotakit.extract(paper, extractor=Component(forge)).results] == [None]


def test_a_failure_of_an_extractor_is_no_answer_and_is_tried_again(paper, tmp_path):
    def half_done(_):
        yield ClaimedResult(*NER, "93.62")
        raise ConnectionError("the line is down")

    answer = only(sotakit.extract(paper, tmp_path / "run", extractor=Component(half_done)))
    assert (answer.status, answer.results) == ("failed", [])
    assert "ConnectionError('the line is down') in test_library.py, line" in answer.error
    assert statuses(sotakit.extract(paper, tmp_path / "run", extractor=Component(lambda _: []))) == ["unanswerable"]


@pytest.mark.parametrize(
    ("keyword", "returned", "message"),
    [
        ("extractor", None, "returned None. It must return a list of ClaimedResult"),
        ("extractor", [{"task": "a", "dataset": "b", "score": "1"}], "metric: Field required"),
        ("extractor", [ClaimedResult("a", None, "c", "1")], "dataset: Input should be a valid string"),
        ("backend", {"results": []}, "It must return a Reply or a string"),
        ("reader", b"# Bytes", "It must return a Paper or a string"),
    ],
)
def test_a_value_of_the_wrong_type_stops_the_run(tmp_path, keyword, returned, message):
    with pytest.raises(SotakitError, match=message):
        sotakit.extract(TAGGER_PAPER / "paper.tex", tmp_path / "run", **{keyword: Component(lambda _: returned)})


@pytest.mark.parametrize(
    ("extractor", "message"),
    [
        (lambda _: [], "is a function, which has no extract or identity"),
        (Component, r"Give an instance: Component\(\)"),
        (SimpleNamespace(extract=list, identity=lambda: "v1"), "must return a dict of JSON values"),
    ],
)
def test_an_object_that_is_no_extractor_is_told_what_it_lacks(paper, extractor, message):
    with pytest.raises(TypeError, match=message):
        sotakit.extract(paper, extractor=extractor)


def test_a_backend_is_prompted_repaired_and_cached_under_its_identity(paper, tmp_path):
    replies = iter(["No JSON here.", sotakit.Reply(results(row("93.62")), "stop", None, 900, 40)] * 2)
    backend = Component(lambda _: next(replies))
    run = sotakit.extract(paper, tmp_path / "run", backend=backend)
    assert [result.score for result in only(run).results] == ["93.62"] and run.info["usage"]["prompt_tokens"] == 900
    assert "93.62" in json.dumps(backend.given[0].messages) and len(backend.given) == 2
    assert sotakit.extract(paper, backend=backend).results == only(run).results and len(backend.given) == 2
    backend.version = 2
    sotakit.extract(paper, backend=backend)
    assert len(backend.given) == 4
    with pytest.raises(SotakitError, match="made with other settings"):
        sotakit.extract(paper, tmp_path / "run", backend=backend)


def test_a_backend_gets_several_calls_at_once_if_it_asks_for_them(paper):
    both = threading.Barrier(2, timeout=60)

    def meet(_):
        both.wait()
        return results()

    papers = [paper, sotakit.read(EXAMPLES / "tied-memory-lm")]
    answers = sotakit.extract(papers, backend=Component(meet), concurrency=2, prompt="zero-shot")
    assert [answer.status for answer in answers] == ["unanswerable"] * 2
