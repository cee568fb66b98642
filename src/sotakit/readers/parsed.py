"""A parsed paper as a file of its own, so that exported gold needs none of the run's inputs."""

import json

from sotakit.errors import UnreadablePaper
from sotakit.paper import Paper

FORMAT_VERSION = 1
ENDING = ".sotakit"


def written(paper: Paper) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, "paper": paper.to_dict()})


def read_parsed(text: str, paper_id: str) -> Paper:
    try:
        stored = json.loads(text)
        if (version := stored["format_version"]) != FORMAT_VERSION:
            raise UnreadablePaper(f"it has format {version}, and this sotakit reads {FORMAT_VERSION}. Upgrade sotakit.")
        paper = Paper.from_dict(stored["paper"] | {"id": paper_id})
        if any(paper.text[cell.start : cell.end] != cell.text for table in paper.tables for cell in table.cells):
            raise ValueError("a cell is not at its offsets")
    except (ValueError, KeyError, TypeError) as error:
        raise UnreadablePaper(f"it is damaged ({error!r:.100}). Export the gold again.") from error
    return paper
