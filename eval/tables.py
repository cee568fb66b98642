"""The embedded extractor against the table labels of recent/dev, and what --ask-below buys.

The plot lets the labels stand in for the LLM, so it shows the most that asking could gain.
"""

import tempfile
from pathlib import Path

from common import arguments, lines_of, print_table

import sotakit
from sotakit.extractors.assembly import assemble
from sotakit.extractors.model import TablesModel
from sotakit.extractors.prompted.config import PromptConfig
from sotakit.extractors.prompted.served_model import ServedModel
from sotakit.extractors.prompted.tables.prompt_builder import TablesPromptBuilder, worth_asking
from sotakit.llm.options import LLMOptions
from sotakit.runs.certainty import certainty
from sotakit.scoring.table_scorer import score_tables
from sotakit.tables.gold import result_tables

FORMS = ("latex", "html", "markdown")
CONVERTED = ("pdf", "nougat")
BARS = (0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.01)


def figures(name, labels, records):
    own, whole = map(score_tables(labels, records).get, ("own", "whole"))
    shares = (own["shares"].get(facet) for facet in ("system", "task"))
    f1 = own["f1 by paper"], whole["f1 by paper"]
    return [name, len(labels), *f1, own["precision"], own["recall"], *shares, own["calibration error"]]


def asked_below(runs, labels):
    """For each bar, the share of all prompt tokens that is spent, and the two F1 figures."""
    options = LLMOptions(model="gpt-6-luna", prompt="tables", requests=Path("requests.jsonl"))
    config = PromptConfig.of(options, TablesModel.of())
    builder = TablesPromptBuilder(config, ServedModel.of(config.options, config.preset, None, None))
    tokens, records = dict.fromkeys(BARS, 0), {bar: [] for bar in BARS}
    for form in FORMS:
        for line in labels[form]:
            name, known = line["paper"], {}
            paper, embedded = runs[form].paper(name), {table.table: table for table in runs[form].answers[name].tables}
            gold = {table.table: table for table in result_tables(paper, line["cells"], "gold")}
            for bar in BARS:
                asked = tuple(i for i in worth_asking(paper) if i not in embedded or certainty(embedded[i]) < bar)
                if asked not in known:
                    tables = [gold[i] for i in asked if i in gold] + [t for i, t in embedded.items() if i not in asked]
                    plan = builder.plan(paper, list(asked))
                    known[asked] = (
                        sum(question.tokens for question in plan.questions) if plan else 0,
                        [r.to_dict() | {"paper": name} for r in assemble(paper, tables, [], all_rows=True)],
                    )
                tokens[bar] += known[asked][0]
                records[bar] += known[asked][1]
    every = [line for form in FORMS for line in labels[form]]
    for bar in BARS:
        scores = score_tables(every, records[bar])
        yield bar, round(100 * tokens[bar] / tokens[BARS[-1]]), *(scores[v]["f1 by paper"] for v in ("own", "whole"))


def plot(rows, out):
    import matplotlib.pyplot as plt

    bars, spent, own, whole = zip(*rows, strict=True)
    figure, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    axes.plot(spent, own, "o-", label="own scores")
    axes.plot(spent, whole, "s-", label="whole tables")
    for bar, x, y in zip(bars[1:-2], spent[1:], own[1:], strict=False):
        axes.annotate(bar, (x, y), (-12, 6), textcoords="offset points", fontsize=8)
    axes.set(xlabel="prompt tokens, as % of asking about every table", ylabel="F1 by paper")
    axes.set_title("--ask-below P, with the labels standing in for the LLM", fontsize=10)
    axes.legend(loc="lower right")
    figure.savefig(out, dpi=110)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--bundle", type=Path)
    parser.add_argument("--plot", type=Path, help="measure --ask-below too, and draw it into this file")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--runs", type=Path, help="keep the runs in this folder")
    given = parser.parse_args()
    dev = given.data / "recent" / "dev"
    labels = {form: lines_of(dev / f"{form}.jsonl") for form in (*FORMS, *CONVERTED)}
    with tempfile.TemporaryDirectory() as scratch:
        options = {"all_rows": True, "bundle": given.bundle, "jobs": given.jobs}
        runs = {form: sotakit.extract(dev / form, Path(given.runs or scratch, form), **options) for form in labels}
        records = {form: run.records() for form, run in runs.items()}
        every = [line for form in FORMS for line in labels[form]], [r for form in FORMS for r in records[form]]
        rows = [*(figures(form, labels[form], records[form]) for form in FORMS), figures("these three", *every)]
        for form in CONVERTED:
            papers = {line["paper"] for line in labels[form]}
            rows.append(figures(form, labels[form], records[form]))
            rows.append(figures("the same papers' other form", [x for x in every[0] if x["paper"] in papers], every[1]))
        headers = ["recent/dev", "papers", "own F1 by paper", "whole F1 by paper", "own precision", "own recall"]
        print_table([*headers, "system right", "task right", "calibration error"], rows)
        if given.plot:
            asked = list(asked_below(runs, labels))
            print_table(["--ask-below", "% of tokens", "own F1 by paper", "whole F1 by paper"], asked)
            plot(asked, given.plot)


if __name__ == "__main__":
    main()
