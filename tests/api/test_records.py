"""What the public functions return: typed attributes on plain dicts, and tables for a notebook."""

import copy
import json
import pickle
from typing import get_type_hints

import lxml.html
import pytest
import yaml
from pydantic import ConfigDict, TypeAdapter
from support.papers import write
from support.paths import EXAMPLES, TAGGER_PAPER

import sotakit
from sotakit.paper.record import Record, Records

STRICT = ConfigDict(strict=True, arbitrary_types_allowed=True)
TAGGED = [
    {"id": f"{paper}|0", "text": "We use BERT.", "entities": [{"start": 7, "end": 11, "label": "MLModel"}]}
    for paper in "ab"
]
LABELS = {"paper": "gated-span-tagger", "cells": []}


@pytest.fixture(scope="module")
def returned(example_run, tmp_path_factory):
    tagged = "".join(json.dumps(text) + "\n" for text in TAGGED)
    sweep = f'input = "{TAGGER_PAPER.as_posix()}"\nout = "sweep"\n[grid]\nextractor = "embedded"\n'
    files = {"a.jsonl": tagged, "b.jsonl": tagged, "labels.jsonl": json.dumps(LABELS), "grid.toml": sweep}
    folder = write(tmp_path_factory.mktemp("records"), files)
    one, other = folder / "a.jsonl", folder / "b.jsonl"
    submission = sotakit.submit(example_run, folder / "submission.zip")
    return {
        "records": example_run.records(),
        "references": sotakit.references(TAGGER_PAPER),
        "dry_run": sotakit.dry_run(TAGGER_PAPER, model="gpt-4o", tokenizer="estimate"),
        "context": next(sotakit.context(TAGGER_PAPER, tokenizer="estimate")),
        "score": sotakit.score(example_run, EXAMPLES),
        "score of tables": sotakit.score(example_run, folder / "labels.jsonl"),
        "stats": sotakit.stats(TAGGER_PAPER),
        "compare": sotakit.compare([example_run, submission], EXAMPLES),
        "sweep, dry": sotakit.sweep(folder / "grid.toml", out=folder / "sweep", dry_run=True),
        "sweep": sotakit.sweep(folder / "grid.toml", out=folder / "sweep", jobs=1),
        "boards": sotakit.boards(example_run),
        "score_entities": sotakit.score_entities(one, other),
        "compare_entities": sotakit.compare_entities(one, other, one, folds=2),
        "entity_agreement": sotakit.entity_agreement([one, other]),
    }


def records_in(value):
    if isinstance(value, Record):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from records_in(item)


def test_every_key_is_an_attribute_of_the_declared_type(returned):
    for name, value in returned.items():
        assert isinstance(value, Record | Records), name
    for record in {type(record): record for record in records_in(returned)}.values():
        hints = get_type_hints(type(record))
        for key, value in record.items():
            attribute = key.replace(" ", "_")
            assert getattr(record, attribute) is value and attribute in dir(record)
            TypeAdapter(hints[attribute], config=STRICT).validate_python(value)


def test_they_still_work_as_plain_dicts_and_lists(returned):
    plain = json.loads(json.dumps(returned))
    assert returned == plain == pickle.loads(pickle.dumps(returned)) == copy.deepcopy(returned)
    assert repr(returned["stats"]) == repr(plain["stats"])
    assert yaml.safe_load(yaml.safe_dump(returned["boards"])) == plain["boards"]
    assert yaml.safe_load(yaml.dump(returned["score"])) == plain["score"]


def test_an_attribute_and_its_key_are_one_value(returned):
    scores = copy.deepcopy(returned["score of tables"])
    scores.own.f1_by_paper, scores["papers"] = 12.5, 3
    assert (scores["own"]["f1 by paper"], scores.papers) == (12.5, 3)
    with pytest.raises(AttributeError, match="'Scores' object has no attribute 'TUPLE_f1'"):
        _ = scores.TUPLE_f1


def shown(value):
    page = lxml.html.fromstring(f"<div>{value._repr_html_()}</div>")
    return [[cell.text_content() for cell in row] for row in page.iter("tr")]


def test_everything_shows_as_a_table(returned, example_run):
    assert all(len(shown(value)) > 1 for name, value in returned.items() if name != "references")
    assert ["TUPLE_f1", str(returned["score"].TUPLE_f1)] in shown(returned["score"])
    (board,) = sotakit.boards(example_run, dataset="CoNLL 2003", split="test")
    assert board.rows[0].system == "GateSpan" and "93.62" in " ".join(shown(board)[1])
    assert shown(sotakit.table(example_run, dataset="CoNLL 2003"))[1][:2] == ["GateSpan", "93.62"]
    assert "Named Entity Recognition" in str(shown(example_run.answers["gated-span-tagger"].tables[-1]))


def test_a_papers_table_keeps_its_spans_and_gaps_and_its_text_stays_text(latex):
    paper = latex(
        r"""Some text. \begin{table}\caption{\textless{}b\textgreater{} scores}\begin{tabular}{lcc}
        & \multicolumn{2}{c}{Toy} \\ Model & P & R \\ \hline
        \multirow{2}{*}{\textless{}script\textgreater} & & \textbf{2.5} \\ & 3.5 & 4.5 \\ \end{tabular}\end{table}"""
    )
    assert shown(paper) == [["", "Toy"], ["Model", "P", "R"], ["<script>", "", "2.5"], ["3.5", "4.5"]]
    html = paper.tables[0]._repr_html_()
    assert 'colspan="2">Toy' in html and "<b>2.5</b>" in html and "&lt;b&gt; scores" in html and "<script" not in html
