"""Papers with tables, and replies that label them."""

import json
import re

from support.fake_server import paper_of, prompt_of
from support.papers import document, write
from support.paths import REPLIES

WRITTEN = {file.stem: file.read_text() for file in (REPLIES / "tables").glob("*.json")}
SCORES = r"Model & Toy & Small \\ \hline Old & 70.1 & 60.2 \\ Heron & 72.3 & 63.4"


def written(body):
    title = paper_of(body).partition("\n")[0]
    return next(reply for name, reply in WRITTEN.items() if name in title)


def table(body=SCORES, caption="Accuracy of Heron."):
    columns = "l" * (body.partition(r"\\")[0].count("&") + 1)
    return rf"\begin{{table}}\caption{{{caption}}}\begin{{tabular}}{{{columns}}}{body}\end{{tabular}}\end{{table}}"


def paper_with(folder, *tables, text="We propose Heron.", name="p", title="Heron"):
    content = document(rf"\section{{Experiments}} {text} {' '.join(tables or [table()])}", rf"\title{{{title}}}")
    return write(folder, {f"{name}.tex": content}) / f"{name}.tex"


def labels(number=1, kind="main", **facets):
    """A facet is a name for the whole table, or names by region."""
    usual = {"task": "Parsing", "dataset": "{r1}", "metric": "Accuracy", "system": "{c1}", "role": {"r3": "main"}}
    by_region = {name: said if isinstance(said, dict) else {"*": said} for name, said in (usual | facets).items()}
    lists = {name: [{"at": at, "value": value} for at, value in said.items()] for name, said in by_region.items()}
    return {"table": number, "kind": kind, **lists}


def reply(*tables):
    return json.dumps({"tables": tables})


def asked_for(body):
    return [int(number) for number in re.findall(r"\d+", prompt_of(body).rpartition("</paper>")[2])]


def from_tables(answer):
    """The results that labels gave, in the paper's order. The listing model's other tuples have no probability."""
    labelled = [result for result in answer.results if result.table_kind and result.probability is not None]
    return sorted(labelled, key=lambda result: (result.evidence.start, result.evidence.part or 0))


def said(answer, *fields):
    return {r.score: tuple(getattr(r, name) for name in fields) for r in from_tables(answer)}


def gold_for(folder, *names):
    """Table labels for papers that hold `SCORES`, in a file beside their folder."""
    cells = [
        {"table": 1, "row": row, "col": col, "score": score, "kind": "main", "own": own}
        | {"task": ["Parsing"], "dataset": [dataset], "metric": ["Accuracy"], "system": [system]}
        for row, system, own, scores in ((2, "Old", "no", ("70.1", "60.2")), (3, "Heron", "main", ("72.3", "63.4")))
        for col, dataset, score in zip((2, 3), ("Toy", "Small"), scores, strict=True)
    ]
    file = folder.with_suffix(".jsonl")
    file.write_text("".join(json.dumps({"paper": name, "cells": cells}) + "\n" for name in names))
    return file
