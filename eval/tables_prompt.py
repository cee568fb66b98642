"""What the format of --prompt tables loses, and what it costs: perfect replies, made from the table labels.

The requests are exported and the replies read back, as with any model. Tokens are the cautious estimate's.
"""

import json
import tempfile
from pathlib import Path
from statistics import mean, median

from common import arguments, lines_of, print_table

import sotakit
from sotakit.extractors.model import TablesModel
from sotakit.extractors.prompted.config import PromptConfig
from sotakit.extractors.prompted.served_model import ServedModel
from sotakit.extractors.prompted.tables.labels import perfect_reply
from sotakit.extractors.prompted.tables.prompt_builder import TablesPromptBuilder, worth_asking
from sotakit.llm.options import LLMOptions
from sotakit.llm.presets import preset_for
from sotakit.llm.tokens import estimate
from sotakit.paper.result_table import ResultTable
from sotakit.readers import discover, read_paper
from sotakit.scoring.table_scorer import score_tables
from sotakit.tables.gold import result_tables

PRESETS = ("gpt-6-luna", "gpt-6.1-terra")
FOLDERS = ("latex", "html")


def perfect_replies(sources, cells, options):
    """By their prompts, and with each paper's prompt and reply tokens."""
    config = PromptConfig.of(LLMOptions(**options), TablesModel.of())
    builder = TablesPromptBuilder(config, ServedModel.of(config.options, config.preset, None, None))
    replies, tokens = {}, []
    for source in sources:
        paper = read_paper(source)
        asked = worth_asking(paper)
        labelled = {index: ResultTable(index, "", "other") for index in asked}
        labelled |= {table.table: table for table in result_tables(paper, cells[source.id], "gold")}
        questions = plan.questions if (plan := builder.plan(paper, asked)) else []
        replies |= {question.prompt: perfect_reply(paper, question.context, labelled) for question in questions}
        tokens.append((sum(q.tokens for q in questions), sum(estimate(replies[q.prompt]) for q in questions)))
    return replies, tokens


def answer(requests, replies, out):
    with out.open("w", encoding="utf-8") as file:
        for request in lines_of(requests):
            message = {"role": "assistant", "content": replies[request["body"]["messages"][0]["content"]]}
            response = {"status_code": 200, "body": {"choices": [{"message": message, "finish_reason": "stop"}]}}
            print(json.dumps({"custom_id": request["custom_id"], "response": response}), file=file)


def measure(data, name, window, jobs, folder):
    inputs = data / "recent" / "dev" / name
    labels = lines_of(inputs.with_suffix(".jsonl"))
    cells = {line["paper"]: line["cells"] for line in labels}
    sources = [source for source in discover([inputs]) if source.id in cells]
    options = {"model": PRESETS[0], "prompt": "tables", "window": window, "requests": folder / "requests.jsonl"}
    replies, tokens = perfect_replies(sources, cells, options)
    options |= {"all_rows": True, "jobs": jobs}
    sotakit.extract(inputs, folder / "run", **options)
    answer(options["requests"], replies, folder / "replies.jsonl")
    run = sotakit.extract(inputs, folder / "run", replies=folder / "replies.jsonl", **options)
    records = (r.to_dict() | {"paper": paper} for paper, found in run.answers.items() for r in found.results)
    scores = score_tables(labels, records)
    figures = [scores[view][key] for view in ("own", "whole") for key in ("f1", "f1 by paper")]
    answered = sum(run.answers[source.id].answered for source in sources)
    return [
        name,
        f"{answered} of {len(labels)}",
        *figures,
        len(replies),
        *map(median, zip(*tokens, strict=True)),
    ], tokens


def main():
    parser = arguments(__doc__)
    parser.add_argument("--window", type=int)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    rows, tokens = [], []
    for name in FOLDERS:
        with tempfile.TemporaryDirectory() as folder:
            row, counts = measure(given.data, name, given.window, given.jobs, Path(folder))
        rows.append(row)
        tokens += counts
    headers = ["dev set", "papers", "own F1", "by paper", "whole F1", "by paper", "calls"]
    print_table([*headers, "median prompt tokens", "median reply tokens"], rows)
    prompt, reply = (round(mean(counts)) for counts in zip(*tokens, strict=True))
    costs = [
        [name, *(f"${1000 * preset_for(name).prices.cost(prompt, reply, batch=batch):.2f}" for batch in (False, True))]
        for name in PRESETS
    ]
    print_table([f"1,000 papers, of {prompt:,} and {reply:,} tokens on average", "direct", "as a batch"], costs)


if __name__ == "__main__":
    main()
