"""The `references` command's work: the bibliography of a paper, or of lines that are already read."""

from pathlib import Path
from typing import Any

from sotakit.paper import Paper, Reference
from sotakit.paper.document import plain_dict
from sotakit.readers.citations import describe
from sotakit.readers.pdf.mending import Joiner
from sotakit.readers.reference_lines import read_lines
from sotakit.taggers.references import bundle


def of_paper(paper: Paper) -> dict[str, Any]:
    entries = [plain_dict(reference) for reference in paper.references]
    method = paper.reference_method if entries else "none"
    return {"entries": entries, "method": method, "confidence": paper.reference_confidence}


def of_lines(path: Path, tagger: Path | None) -> dict[str, Any]:
    """With no paper's text to refer to, `start` and `end` are null, and `lines` gives the first and the last line."""
    lines = read_lines(path).lines
    if not lines:
        return {"entries": [], "method": "none", "confidence": None}
    split, joiner, entries = bundle.load(tagger)(lines), Joiner(line.text for line in lines), []
    for number, entry in enumerate(split.entries):
        text = "".join(joiner([lines[place].text for place in entry]))
        describe(reference := Reference(f"b{number}", text, page=lines[entry[0]].page or None))
        entries.append(plain_dict(reference) | {"lines": [entry[0], entry[-1]]})
    return {"entries": entries, "method": split.method, "confidence": split.confidence}
