from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import ArxivUrl, AsJson, Grobid, print_json, say


def read(
    paper: Annotated[Path, typer.Argument(help="A paper's file, a source folder, an archive or arxiv:ID.")],
    grobid: Grobid = None,
    arxiv_url: ArxivUrl = None,
    as_json: AsJson = False,
) -> None:
    """Show a paper as sotakit reads it: its sections and tables."""
    from sotakit.output import terminal

    parsed = api.read(paper, grobid=grobid, arxiv_url=arxiv_url)
    if as_json:
        print_json(parsed.to_dict())
    else:
        terminal.print_paper(terminal.console(), parsed)
    for warning in parsed.warnings:
        say(f"warning: {warning}")
