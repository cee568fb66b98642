from pathlib import Path
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import ArxivUrl, AsJson, Grobid, print_json, say, show

_METHODS = {"tagger": "the tagger", "rules": "rules, as the tagger was unsure", "tei": "the TEI", "latex": "the source"}


def references(
    paper: Annotated[Path, typer.Argument(metavar="PDF", help="A PDF, any other paper, or a lines.jsonl.")],
    tagger: Annotated[Path | None, typer.Option(metavar="DIR", help="A tagger made by `train references`.")] = None,
    grobid: Grobid = None,
    arxiv_url: ArxivUrl = None,
    as_json: AsJson = False,
) -> None:
    """List a paper's bibliography, entry by entry."""
    found = api.references(paper, tagger=tagger, grobid=grobid, arxiv_url=arxiv_url)
    if as_json:
        print_json(found)
        return
    for entry in found["entries"]:
        show(entry["text"] + "\n")
    sure = "" if found["confidence"] is None else f"; expected precision {found['confidence']:.3f}"
    count = len(found["entries"])
    say(f"{count} entries, split by {_METHODS[found['method']]}{sure}" if count else "no reference list was found")
