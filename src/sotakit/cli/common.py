"""Options and output that several commands share."""

import json
import sys
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from sotakit.output.tables import Table
from sotakit.output.text import harmless
from sotakit.runs import Run
from sotakit.runs.store import answers_in_order

SOME_FAILED, NOTHING_DONE = 1, 2

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Processes to use; by default, every core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster's workers.")]
AsPrinted = Annotated[
    bool, typer.Option("--as-printed", help="Write 93.4 as it is, not as its benchmark does (0.934, 93.4%).")
]
ScoredOnly = Annotated[bool, typer.Option("--scored-only", help="Leave out results whose score was not found.")]
Raw = Annotated[bool, typer.Option("--raw", help="Take what the LLM claimed, without naming or grounding.")]
Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT...", help="Papers, folders of papers, arxiv:ID, or a list of ids.")
]
Bundle = Annotated[Path | None, typer.Option(metavar="DIR", help="A model made by `train tables`.")]
Tagger = Annotated[Path | None, typer.Option(metavar="DIR", help="An entity tagger made by `train entities`.")]
TaggedTexts = Annotated[
    list[Path], typer.Argument(metavar="DIR...", help="Tagged texts: .jsonl files, or folders of those or of Arrow.")
]
Grobid = Annotated[str | None, typer.Option(metavar="URL", help="Have your GROBID server convert the PDFs.")]
ArxivUrl = Annotated[str | None, typer.Option(metavar="URL", help="Fetch arxiv:ID from this mirror of arXiv.")]
OneRun = Annotated[Path, typer.Argument(metavar="RUN", help="A folder made by `extract`.")]
Runs = Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders made by `extract`.")]
AliasFile = Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Your own names, directions and dates.")]
Filter = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Only this name, or names with these words. It may be repeated."),
]
ReviewedOnly = Annotated[bool, typer.Option("--reviewed-only", help="Only results that a review has confirmed.")]
Gold = Annotated[
    Path,
    typer.Option(metavar="PATH", help="A folder or zip of <id>/annotations.json or .txt, or a .jsonl of table labels."),
]
FillFailed = Annotated[str | None, typer.Option(metavar="unanswerable", help="What to submit for papers that failed.")]
RunFolder = Annotated[Path | None, typer.Option(metavar="RUN", help="The run's folder; by default, under runs/.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Discard the run at --out and start afresh.")]
Everything = Annotated[bool, typer.Option("--all", help="Print every paper and every stored result.")]
Threshold = Annotated[
    float | None,
    typer.Option(metavar="P", help="Take the results of at least this confidence, instead of the tuned selection."),
]


def say(message: str) -> None:
    print(harmless(message), file=sys.stderr)


def print_json(data: Any) -> None:
    print(json.dumps(data))


def show(text: str) -> None:
    print(harmless(text))


def print_either(data: Any, tables: list[Table], as_json: bool) -> None:
    from sotakit.output import terminal

    if as_json:
        print_json(data)
    else:
        terminal.print_tables(terminal.console(), tables)


def exit_for(failed: list[bool]) -> None:
    if any(failed):
        raise typer.Exit(NOTHING_DONE if all(failed) else SOME_FAILED)


def conclude(run: Run, *, all_shown: bool) -> None:
    """Sums up a run that a command has made, and exits with 1 if any paper is unanswered."""
    from sotakit.output.run_notes import closing_notes

    for note in closing_notes(run, all_shown=all_shown):
        say(note)
    if run.info["counts"].keys() & {"failed", "pending"}:
        raise typer.Exit(SOME_FAILED)


def present(run: Run, *, everything: bool, as_json: bool, is_filtered: bool = False) -> None:
    from sotakit.output import terminal
    from sotakit.output.run_notes import PAPERS_SHOWN

    console = terminal.console()
    for answer in islice(answers_in_order(run), None if everything or as_json else PAPERS_SHOWN):
        if as_json:
            print_json(answer.to_dict())
        else:
            paper = run.paper(answer.paper) if answer.results else None
            terminal.print_answer(console, answer, everything=everything or is_filtered, paper=paper)
    conclude(run, all_shown=everything or as_json)
