from pathlib import Path
from typing import Annotated, Any

import typer

from sotakit import api
from sotakit.cli.common import ArxivUrl, AsJson, Jobs, Tagger, exit_for, print_json, say
from sotakit.cli.flags import with_flags
from sotakit.llm.options import TAGGING_OPTIONS, LLMOptions


@with_flags(LLMOptions, *TAGGING_OPTIONS)
def tag(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Papers, folders, .txt files, or .jsonl of {id, text}.")
    ],
    tagger: Tagger = None,
    prompt: Annotated[Path | None, typer.Option(metavar="FILE", help="With --model, a template of your own.")] = None,
    jobs: Jobs = None,
    arxiv_url: ArxivUrl = None,
    as_json: AsJson = False,
    **llm: Any,
) -> None:
    """Mark models, datasets, tasks, methods and other scholarly entities. With --model, an LLM does it."""
    from sotakit.output import terminal
    from sotakit.output.entity_tables import entity_table

    failed = []
    for tagged in api.tag(inputs, tagger=tagger, prompt=prompt, jobs=jobs, arxiv_url=arxiv_url, **llm):
        failed.append(bool(tagged.error))
        if tagged.error:
            say(f"failed: {tagged.id}: {tagged.error}")
        if as_json:
            print_json(tagged.to_dict())
        elif not tagged.error:
            terminal.print_tables(terminal.console(), [entity_table(tagged)])
    exit_for(failed)
