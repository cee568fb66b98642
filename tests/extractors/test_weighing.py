"""The listing model chooses among an LLM's results, and spells them."""

from support.fake_server import results, row
from support.paths import STORED
from support.running import only

from sotakit.scoring.selection import Selection

BEST, ABLATED = row("93.62", "CoNLL 2003 (English)"), row("95.27", "CoNLL 2003 dev", "Dev F1")


def submitted(run, **options):
    return [tuple(entry) for entry in Selection(**options).annotation(only(run)).entries]


def test_an_ablation_is_shown_and_not_submitted(prompted, server):
    server.script(results(ABLATED, BEST))
    run = prompted()
    assert [(result.score, result.likely) for result in only(run).results] == [("93.62", True), ("95.27", True)]
    assert [entry[3] for entry in submitted(run)] == ["93.62"]
    assert [entry[3] for entry in submitted(run, raw=True)] == ["95.27", "93.62"]
    assert {entry[3] for entry in submitted(run, min_confidence=0)} == {"95.27", "93.62"}


def test_a_result_is_submitted_under_the_curators_names_and_keeps_the_llms(prompted, server):
    server.script(results(row("93.62", "the CoNLL shared task data", "span-level score", "Span Tagging")))
    run = prompted()
    assert submitted(run) == [("Named Entity Recognition (NER)", "CoNLL 2003 (English)", "F1", "93.62")]
    (result,) = only(run).results
    assert (result.task, result.dataset) == ("Span Tagging", "the CoNLL shared task data")


def test_no_number_is_added_to_the_llms(prompted, server):
    server.script(results(BEST))
    assert [result.score for result in only(prompted()).results] == ["93.62"]


def test_an_llm_that_finds_nothing_is_not_overruled(prompted, server):
    server.script(results())
    assert only(prompted()).status == "unanswerable"


def test_a_prompt_without_hints_is_weighed_too(prompted, server):
    server.script(results(ABLATED, BEST))
    assert [entry[3] for entry in submitted(prompted(prompt="zero-shot", context="docfull"))] == ["93.62"]


def test_a_bundle_of_format_1_submits_all_of_them_as_it_did(prompted, server):
    server.script(results(ABLATED, BEST))
    run = prompted(bundle=STORED / "tables-1")
    assert {entry[3] for entry in submitted(run)} == {"95.27", "93.62"}
    assert {result.confidence for result in only(run).results} <= {0.6, 0.2}


def test_scored_only_narrows_the_stored_choice(prompted, server):
    server.script(results(ABLATED, BEST, row(None, "Ontonotes v5 (English)")))
    assert [entry[3] for entry in submitted(prompted(), scored_only=True)] == ["93.62"]
