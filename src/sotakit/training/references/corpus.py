"""The labelled reference lists, split by paper."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.readers.reference_lines import LINES, Listed, read_lines

_DEV, _TEST = 0.15, 0.1  # shares of the papers
_FEWEST = 3


@dataclass(frozen=True, slots=True)
class Corpus:
    train: dict[str, Listed]
    dev: dict[str, Listed]
    test: dict[str, Listed]


def _part(folder: Path) -> str:
    """By the paper's name alone, so that adding papers moves none from test to train."""
    draw = int.from_bytes(hashlib.sha256(ascii(folder.name).encode()).digest()[:4]) / 2**32
    return "test" if draw < _TEST or (folder / "paper.pdf").exists() else "dev" if draw < _TEST + _DEV else "train"


def load_corpus(folders: list[Path]) -> Corpus:
    """A paper with its PDF is kept for the test, since the PDF reader is measured on it."""
    parts: dict[str, dict[str, Listed]] = {"train": {}, "dev": {}, "test": {}}
    for folder in folders:
        for file in sorted(folder.rglob(LINES)):
            listed = read_lines(file)
            if listed.lines and not any(listed.starts):
                raise SotakitError(f"{file}: no line is labelled start. Label its lines, or take the folder out.")
            if listed.lines:
                listed.starts[0] = True
                parts[_part(file.parent)][file.parent.name] = listed
    if min(len(parts["train"]), len(parts["dev"])) < _FEWEST:
        raise SotakitError(
            f"{', '.join(map(str, folders))}: {len(parts['train'])} paper(s) fall to training and {len(parts['dev'])} "
            f"to the gate, and each needs {_FEWEST}. Give a folder of more <id>/{LINES}."
        )
    return Corpus(**parts)
