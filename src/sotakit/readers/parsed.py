"""A parsed paper as a file of its own, so that exported gold needs none of the run's inputs."""

import json

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.paper import Paper
from sotakit.versions import StoredFormat

FORMAT = StoredFormat("parsed paper", version=1)
ENDING = ".sotakit"


def written(paper: Paper) -> str:
    return json.dumps(FORMAT.stamped({"paper": paper.to_dict()}))


def read_parsed(text: str, paper_id: str) -> Paper:
    try:
        stored = FORMAT.opened(json.loads(text), "it cannot be opened")
        paper = Paper.from_dict(stored["paper"] | {"id": paper_id})
        if any(paper.text[cell.start : cell.end] != cell.text for table in paper.tables for cell in table.cells):
            raise ValueError("a cell is not at its offsets")
    except SotakitError as error:
        raise UnreadablePaper(str(error)) from error
    except (ValueError, KeyError, TypeError) as error:
        raise UnreadablePaper(f"it is damaged ({error!r:.100}). Export the gold again.") from error
    return paper
