"""Runs whose tables have given labels, so that a test of the boards does not depend on what a model reads."""

import sotakit
from sotakit.extractors.assembly import assemble
from sotakit.paper import Answer
from sotakit.paper.result_table import Label, Position, ResultTable, table_keys
from sotakit.runs.store import store_paper
from sotakit.runs.writer import writing
from support.labelling import table as latex_table
from support.papers import document, write

REFERENCES = r"""\begin{thebibliography}{9}
\bibitem{llama} Ada Brook and Mia Noor. 2023. Open language models of several sizes. arXiv:2307.01234.
\bibitem{wren} Zoë Łuk. 2019. Wren: 100\% of a small model. In Proceedings of a Workshop.
\end{thebibliography}"""


def table(*lines, unsure=(), **facets):
    """Systems are rows and datasets columns, and the last row is the paper's own. `unsure` are rows, from 0."""
    return lines, unsure, {"task": "Parsing", "dataset": "{r0}", "metric": "Accuracy", "system": "{c0}"} | facets


def _labelled(index, key, lines, unsure, facets):
    labels = [Label(facets=facets), Label(rows=[0], skip=True), Label(cols=[0], skip=True)]
    labels.append(Label(rows=[len(lines) - 1], facets={"role": "main"}))
    chances = {Position(row, col): 0.2 for row in unsure for col in range(1, lines[0].count("&") + 1)}
    return ResultTable(index, key, "main", labels, "llm", chances)


def labelled_run(folder, papers):
    """`papers` gives each id a title and tables."""
    with writing(folder / "run", {"settings": {"all_rows": True}, "models": {}}, overwrite=True) as writer:
        writer.begin(list(papers), [])
        for name, (title, *tables) in papers.items():
            body = "".join(latex_table(lines[0] + r" \\ \hline " + r" \\ ".join(lines[1:])) for lines, *_ in tables)
            text = document(rf"\section{{Results}} {body} {REFERENCES}", rf"\title{{{title}}}\author{{Ivo Renn}}")
            paper = sotakit.read(write(folder / "papers", {f"{name}.tex": text}) / f"{name}.tex")
            labelled = [_labelled(n, key, *tables[n]) for n, key in enumerate(table_keys(paper))]
            store_paper(folder / "run", paper, "0" * 64)
            results = assemble(paper, labelled, [], all_rows=True)
            writer.append(Answer(name, "results", results=results, source={"sha256": "0" * 64}, tables=labelled))
    return sotakit.Run(folder / "run")


def listed(board):
    return [(row["rank"], row["system"], row["score"]) for row in board["rows"]]


FIELD = {
    "2401.00001": (
        "Heron: a tall language model",
        table(
            "Model & MMLU & GSM8K", r"Llama 2 7B~\cite{llama} & 45.3 & 14.6", "Llama 2 13B & 54.8 & 28.7",
            "Heron & 70.1 & 55.0", setting="5-shot", task="Question Answering",
        ),
    ),
    "2406.00002": (
        "Ibis: a wading language model",
        table(
            "Model & MMLU & GSM-8K", "LLaMA2-7B & 45.3 & 16.0", "Stork & 99.0 & 98.0", "Ibis & 72.4 & 50.2",
            unsure=[2], setting="five-shot", task="Language Modelling",
        ),
        table(
            "Model & MMLU & AIME24 & AIME 2025", r"Wren~\cite{wren} & 60.5 & 10.0 & 6.7", "Ibis & 80.0 & 30.0 & 20.0",
            setting="0-shot", task="Text Generation",
        ),
    ),
    "2409.00003": (
        "Kite tags and classifies",
        table(
            "Model & F1 & Recall & Error", "SciBERT & 91.5 & 94.5 & 3.5", "Tern & 90.5 & 89.5 & 2.5",
            "Kite & 93.5 & 92.5 & 4.5", dataset="CoNLL 2003", metric="{r0}", split="test",
        ),
        table("Model & F1", "Kite & 96.5", dataset="CoNLL 2003", metric="{r0}", split="dev"),
        table("Model & German", "Kite & 85.5", dataset="CoNLL 2003", metric="F1", subset="{r0}"),
        table("Model & CIFAR-10 & CIFAR-100 & Prose", "Kite & 97.5 & 82.5 & 41.5", task="Text Generation"),
    ),
}  # fmt: skip
