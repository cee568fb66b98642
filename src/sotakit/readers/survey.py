"""What the LaTeX files of a folder make of each other and of the files beside them."""

import os
import re
from pathlib import Path

from sotakit.errors import UnreadablePaper
from sotakit.readers.main_file import SIDE_DOCUMENT, is_whole_document
from sotakit.readers.registry import LATEX
from sotakit.readers.source import FolderSource

_ASSET = re.compile(r"\\(?:includegraphics\*?(?:\[[^\]]{0,200}\])?|bibliography|addbibresource)\s?\{([^{}]{1,200})\}")
_ASSET_ENDINGS = ("", ".pdf", ".png", ".jpg", ".eps", ".bib")


class Survey:
    """Which LaTeX files of a folder are documents, and which files those use."""

    def __init__(self, folder: Path, latex: list[Path]) -> None:
        source = FolderSource(folder)
        self.used: set[str] = set()
        self.leads: list[str] = []  # the documents that use other files
        whole: list[str] = []
        for file in latex:
            try:
                outline = source.outline(file.name)
            except OSError:
                outline = ""
            parts = source.pulled_in_by(file.name, outline)
            assets = {name.strip() + ending for name in _ASSET.findall(outline) for ending in _ASSET_ENDINGS}
            parts |= {os.path.normpath(name) for name in assets if source.size(name) is not None}
            self.used |= parts
            if parts:
                self.leads.append(file.name)
            if is_whole_document(outline):
                whole.append(file.name)
        self.leads = [name for name in self.leads if name not in self.used]
        whole = [name for name in whole if name not in self.used]
        self.documents = [name for name in whole if not SIDE_DOCUMENT.search(name)] or whole


def unmentioned(folder: Path, files: list[Path]) -> list[Path]:
    """Those of `files` that no LaTeX under the folder names, as a figure or otherwise."""
    if not files:
        return []
    source = FolderSource(folder)
    try:
        latex = "\n".join(source.outline(name) for name in source.names() if LATEX.is_named_by(name))
    except (OSError, UnreadablePaper):
        return files
    return [
        file
        for file in files
        if not re.search(rf"(?<!\\begin)(?<!\\end)[{{/]{re.escape(file.stem)}(?:{re.escape(file.suffix)})?\}}", latex)
    ]
