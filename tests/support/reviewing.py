"""Papers whose tables a scripted model labels, so that tests of the review do not depend on the embedded labeller."""

import json
from contextlib import closing

import sotakit
from sotakit.paper.result_table import table_keys
from support.fake_server import FakeServer, paper_of
from support.labelling import labels, paper_with, reply, table
from support.papers import write

HERON, CRANE, STORK = "2401.00001v1", "2402.00002v1", "wide"
FIRST = (
    r"Model & Layers & Toy & Small \\ \hline Old & 11 & 70.1 & 60.2 \\ Mid & 12 & 71.2 & 61.3 \\ "
    r"Heron & 13 & 72.3 & 63.4"
)
SECOND = r"Model & Toy & Large \\ \hline Old & 50.5 & 40.6 \\ Heron & 52.7 & 43.8"
TURNED = r"Benchmark & Old & Crane \\ \hline Toy & 70.1 & 75.5 \\ Small & 60.2 & 66.6 \\ Tiny & 30.9 & 33.3"
WIDE = " & ".join(["Group", "Model", *(f"Benchmark{n}" for n in range(11))]) + r" \\ \hline "
WIDE += r" \\ ".join(" & ".join(["Open", f"Stork{n}", *(f"{n + 10}.{m + 10}" for m in range(11))]) for n in range(40))
TABLES = {
    "Heron": [table(FIRST), table(SECOND, "Accuracy of Heron with less data.")],
    "Crane": [table(TURNED, "Accuracy of Crane.")],
    "Stork": [table(WIDE, "Accuracy of Stork, which this caption explains at length. " * 30)],
}
LABELS = {
    "Heron": [labels(1, role={"r4": "main"}), labels(2)],
    "Crane": [labels(dataset={"r2-3": "{c1}"}, system="{r1}", role={"c3": "main"})],
    "Stork": [labels(system="{c2}", role={"r40-41": "main"})],
}


def papers_in(folder):
    for name, title in ((HERON, "Heron"), (CRANE, "Crane"), (STORK, "Stork")):
        paper_with(folder, *TABLES[title], name=name, title=title, text=f"We propose {title}, and test it on RopeBank.")
    return folder


def labelled_run(papers, out, said=LABELS):
    """`said` has the model's labels, by a word of each paper's title. A run in `out` is overwritten."""
    with closing(FakeServer()) as server:
        server.reply = lambda body: reply(*next(said[word] for word in said if word in paper_of(body).split("\n")[0]))
        model = {"model": "toy", "base_url": server.url, "tokenizer": "estimate", "prompt": "tables"}
        return sotakit.extract(papers, out, jobs=1, all_rows=True, overwrite=True, no_cache=True, **model)


def shown(run, *fields, paper=HERON):
    """The fields of each likely score of a paper, as the review leaves them."""
    records = (r for r in sotakit.Run(run).records() if r["paper"] == paper and r["likely"] and r["score"])
    found = [(r["score"], r[fields[0]] if len(fields) == 1 else tuple(r[name] for name in fields)) for r in records]
    assert len(dict(found)) == len(found), "a score is listed twice"
    return dict(found)


def on_table(run, *said, paper=HERON, index=0, action="label", **values):
    """A decision as the page makes it."""
    answer = run.answers[paper]
    seen = next(labelled.to_dict() for labelled in answer.tables if labelled.table == index)
    return {
        "paper": paper,
        "sha256": answer.source["sha256"],
        "table": table_keys(run.paper(paper))[index],
        "action": action,
        "labels": list(said),
        "extracted": {"kind": seen["kind"], "labels": seen["labels"]},
        **values,
    }


def store(run, *decisions):
    folder = write(run.path.parent, {"decisions.json": json.dumps({"format_version": 2, "decisions": decisions})})
    return sotakit.review(run, folder / "decisions.json")
