import json
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.fake_server import results, row

from sotakit.llm.replies import read_reply
from sotakit.llm.schema import reply_schema

ONE = '{"task": "T", "dataset": "D", "metric": "M", "score": "93.10"}'
OTHER = ONE.replace("93.10", "1.5")


def scores(text):
    return [found.score for found in read_reply(text).rows]


@pytest.mark.parametrize(
    "text",
    [
        f'{{"results": [{ONE}]}}',
        f"[{ONE}]",
        ONE,
        f'{{"data": {{"rows": [{ONE}]}}, "notes": ["none"]}}',
        "[{'LEADERBOARD': {'Task': 'T', 'Dataset': 'D', 'Metric': 'M', 'Score': '93.10'}}]",
        "{'LEADERBOARD': [{'Task': 'T', 'Dataset': 'D', 'Metric': 'M', 'Score': 93.10, 'model': None}]}",
        ONE.replace('"93.10"', "93.10"),
        '{task: "T", dataset: "D", metric: "M", score: 93.10, // a note\n "why": [1], }',
        '[["T", "D", "M", "93.10"]]',
        f"As row [r3] and {{that}} show, it's:\n```json\n[{ONE}]\n```\nSee [1] and [] too.",
        f"<think>Perhaps [{OTHER}]? Or [unanswerable</think>\n[{ONE}]",
        f"Perhaps [{OTHER}]</think>[{ONE}]",
        f"Draft: [{OTHER}]\nFinal: [{ONE}]",
        f"```json\n[{OTHER} oops]\n```\nSorry:\n```json\n[{ONE}]\n```",
        f"[{ONE}, {ONE}]",
    ],
)
def test_every_wrapper_reads_alike(text):
    reading = read_reply(text)
    assert [(r.task, r.dataset, r.metric, r.score) for r in reading.rows] == [("T", "D", "M", "93.10")]
    assert (reading.problem, reading.cut_off) == (None, False)


def test_objects_on_their_own_lines_are_one_answer():
    assert scores(f"1. {ONE}\n2. {OTHER}") == ["93.10", "1.5"]


def test_backticks_brackets_and_latex_in_a_value():
    text = '```json\n[{"task": "a ``` } b", "dataset": "D\'s", "metric": "$\\pm$ \\u00e9", "score": null}]\n```'
    (found,) = read_reply(text).rows
    assert (found.task, found.dataset, found.metric, found.score) == ("a ``` } b", "D's", "$\\pm$ é", None)


@pytest.mark.parametrize(
    "text",
    [
        '{"results": []}',
        "[]",
        "```json\n[]\n```",
        "unanswerable",
        '"Unanswerable".',
        "Answer: unanswerable",
        "The question is unanswerable. The paper is a survey.",
        '{"results": "unanswerable"}',
        f"<think>[{ONE}]</think>unanswerable",
    ],
)
def test_no_results(text):
    reading = read_reply(text)
    assert (reading.rows, reading.problem) == ([], None)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I cannot help with that.",
        "It is not unanswerable: the F1 is 93.1.",
        "{}",
        "null",
        '{"results": null}',
        '{"error": "overloaded"}',
        '{"errors": []}',
        '{"results": ["F1 93.1"]}',
        '{"results": [{"name": "F1"}]}',
        '{"results": [{"task": "T", "dataset": "", "metric": "M", "score": "1"}]}',
        '{"results": [{"task": "T", "dataset": "D", "metric": "M"}]}',
        '{"results": [{"task": "T", "dataset": "D", "metric": "M", "score": ["1", "2"]}]}',
        '{"results":',
        '{"results": [',
        "The list [] would be wrong.",
        f"<think>It might be [{ONE}]",
        "[" * 100_000,
        '{"' * 100_000,
    ],
    ids=lambda text: text[:40],
)
def test_garbage_is_a_problem_and_never_an_empty_answer(text):
    reading = read_reply(text)
    assert reading.problem
    assert reading.rows == []


def test_a_problem_says_where():
    reading = read_reply(f'[{ONE}, {{"task": "T", "metric": "M", "score": "2"}}]')
    assert (len(reading.rows), reading.problem) == (1, "results.1.dataset: Field required")


def test_invalid_json_in_the_middle_is_not_passed_off_as_whole():
    assert "invalid at" in read_reply(f"[{ONE} {OTHER}]").problem


@pytest.mark.parametrize("quoted", [True, False])
def test_wherever_a_reply_is_cut_only_whole_tuples_are_kept(quoted):
    wanted = ["11.125", "22.125", "33.125"]
    text = json.dumps(
        [{"task": "T", "dataset": "D", "metric": "M", "score": s if quoted else float(s)} for s in wanted]
    )
    for end in range(len(text)):
        reading = read_reply(text[:end])
        assert scores(text[:end]) == wanted[: text[:end].count("}")]
        assert reading.cut_off if reading.rows else reading.problem


@given(st.text(min_size=1, max_size=40).filter(str.strip))
def test_any_name_survives(name):
    assert read_reply(results(row("1.5", name))).rows[0].dataset == name.strip()


@given(st.text("[]{}:,\"'\\ \ntask1.u"))
@example("[")
@example("[1]")
@example("task [] 1")
@example("task\n[]")
def test_no_text_crashes_the_parser(text):
    """These letters cannot spell a result, and only an empty list on a line of its own says that there is none."""
    reading = read_reply(text)
    assert not reading.rows
    assert reading.problem or re.search(r"^[\s.]*\[[\s,]*\][\s.]*$", text, re.MULTILINE)


def test_the_schema_is_strict_and_plain():
    schema = reply_schema()
    for part in (schema, schema["$defs"]["Row"]):
        assert (part["additionalProperties"], part["required"]) == (False, list(part["properties"]))
    assert not any(word in json.dumps(schema) for word in ("pattern", "Length", "uniqueItems", "allOf", "default"))
