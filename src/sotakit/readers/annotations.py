"""The shared task's annotation files: every form is read, one form is written."""

import ast
import json
import logging
import os
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from sotakit.errors import SotakitError
from sotakit.files import clean, decode, is_litter

UNANSWERABLE = "unanswerable"
KEYS = ("Task", "Dataset", "Metric", "Score")
MAX_FILE_BYTES = 5_000_000
MAX_TOTAL_BYTES = 500_000_000
_FILE_NAMES = ("annotations.json", "annotations.txt")
_HEADER = re.compile(r"\A\s*tasks?\s*#\s*datasets?\s*#\s*metrics?\s*(?:#[^\d#\n\t]*)?[\n\t]+", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+−]?(?:\d+,(?!\d{3}\b)|0,)\d+(?![\d,.])")
_ENDS_IN_A_SCORE = re.compile(r"#\s*[\d.,]+%?$")

log = logging.getLogger("sotakit")


class Entry(NamedTuple):
    task: str
    dataset: str
    metric: str
    score: str


@dataclass(frozen=True, slots=True)
class Annotation:
    text: str
    entries: list[Entry]
    answerable: bool
    doubts: tuple[str, ...] = ()  # what was read, but probably not as its writer meant it

    @property
    def is_official(self) -> bool:
        """Whether the official scorer reads this text as we do."""
        text = self.text.strip()
        if not self.answerable:
            return text == UNANSWERABLE
        return text.startswith("[") and "\n" not in text and not re.search(r"""["']\s*:\s*(?:null|None)\b""", text)

    def scored_only(self) -> "Annotation":
        entries = [entry for entry in self.entries if entry.score.strip() not in ("", "-")]
        return self if len(entries) == len(self.entries) else Annotation(write_annotation(entries), entries, True)


def write_annotation(entries: list[Entry] | None) -> str:
    """One line holding a Python literal: the only form that the official scorer reads without traps."""
    if entries is None:
        return UNANSWERABLE
    return repr([{"LEADERBOARD": dict(zip(KEYS, entry, strict=True))} for entry in entries])


def _entry(item: Any, doubts: list[str]) -> Entry:
    if not isinstance(item, dict):
        raise ValueError(f"{str(item)[:40]!r} is not a result")
    fields = {str(name).strip().lower(): value for name, value in item.items()}
    if "leaderboard" in fields:
        return _entry(fields["leaderboard"], doubts)
    if fields.keys().isdisjoint(Entry._fields):
        raise ValueError("a result has none of the keys Task, Dataset, Metric and Score")
    lacking = [key for key in KEYS if key.lower() not in fields]
    unknown = [name for name in item if str(name).strip().lower() not in Entry._fields]
    if lacking and unknown:
        doubts.append(f"a result has the key {unknown[0]!r:.40} and no {lacking[0]}; rename it if it is that")
    return Entry(*("" if fields.get(name) is None else clean(str(fields[name])) for name in Entry._fields))


def _literal(text: str) -> Any:
    try:
        return json.loads(text, parse_float=str, parse_int=str)  # 93.10 must keep its last zero
    except ValueError:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # a backslash in a name is no escape
            return ast.literal_eval(text)


def _hash_line(line: str) -> Entry:
    # A metric may itself begin with a hash sign, as in "#Params".
    parts = [part.strip() for part in line.split("#")]
    if len(parts) < 3:
        raise ValueError(f"the line {line[:40]!r} is not Task#Dataset#Metric#Score")
    if len(parts) == 3:
        return Entry._make([*parts, ""])
    return Entry(parts[0], parts[1], "#".join(line.split("#")[2:-1]).strip(), parts[-1])


def _doubts_about(entry: Entry) -> Iterator[str]:
    """A comma is not made a point, because the official scorer does not, and its figures must stay ours."""
    if _DECIMAL_COMMA.match(entry.score.strip()):
        yield f"the score {entry.score!r:.40} has a decimal comma, which is not read as one; write a point"
    if _ENDS_IN_A_SCORE.search(entry.metric):
        yield f"the metric {entry.metric!r:.40} ends in a number; write only Task#Dataset#Metric#Score on a line"


def parse_annotation(text: str, where: str) -> Annotation:
    text = _HEADER.sub("", text)
    stripped = text.strip()
    doubts: list[str] = []
    if stripped.strip("\"'").lower() == UNANSWERABLE:
        return Annotation(text, [], False)
    try:
        if not stripped:
            raise ValueError("it is empty")
        if stripped[0] in "[{":
            items = _literal(stripped)
            entries = [_entry(item, doubts) for item in (items if isinstance(items, list) else [items])]
        else:
            entries = [_hash_line(line) for line in re.split(r"[\n\t]+", stripped) if line.strip()]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise SotakitError(
            f"{where}: not an annotation file ({error}). It should hold the word unanswerable, or a list of "
            "{'LEADERBOARD': {'Task': ..., 'Dataset': ..., 'Metric': ..., 'Score': ...}}."
        ) from error
    doubts += [doubt for entry in entries for doubt in _doubts_about(entry)]
    return Annotation(text, entries, True, tuple(f"{where}: {doubt}" for doubt in doubts))


def warn_of_doubts(annotations: Iterable[Annotation]) -> None:
    if doubts := [doubt for annotation in annotations for doubt in annotation.doubts]:
        log.warning("%s.%s", doubts[0], f" {len(doubts) - 1} more result(s) may be misread." if doubts[1:] else "")


def _too_large(where: object, size: int, limit: int) -> None:
    if size > limit:
        raise SotakitError(f"{where}: over {limit // 1_000_000} MB, too large for annotations. Check the file.")


def _in_zip(path: Path) -> list[tuple[str, str, str]]:
    try:
        with zipfile.ZipFile(path) as archive:
            found, total = [], 0
            for member in archive.infolist():
                parts = PurePosixPath(member.filename.replace("\\", "/")).parts
                if len(parts) > 1 and parts[-1].lower() in _FILE_NAMES and not any(map(is_litter, parts)):
                    where, total = f"{path}: {member.filename}", total + member.file_size
                    _too_large(where, member.file_size, MAX_FILE_BYTES)
                    _too_large(path, total, MAX_TOTAL_BYTES)
                    found.append((parts[-2], where, decode(archive.read(member))))
            return found
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise SotakitError(f"{path}: not a readable zip ({error}). Give a run, a folder or a zip.") from error


def _files_in(folder: Path) -> list[Path]:
    for pattern in ("*/*", "*", "*/*/*"):  # the usual layout, one paper's folder, an extra top folder
        files = [
            file
            for file in sorted(folder.glob(pattern))
            if file.name.lower() in _FILE_NAMES and not any(map(is_litter, file.relative_to(folder).parts))
        ]
        if files:
            return files
    return []


def _in_folder(folder: Path) -> list[tuple[str, str, str]]:
    found = []
    for file in _files_in(folder):
        _too_large(file, file.stat().st_size, MAX_FILE_BYTES)
        found.append((Path(os.path.abspath(file)).parent.name, str(file), decode(file.read_bytes())))
    return found


def annotation_files(path: Path) -> dict[str, tuple[str, str]]:
    """For each paper id in a folder or zip of `<id>/annotations.json`: where the file is, and its text."""
    if not path.exists():
        raise SotakitError(f"{path}: no such file or folder. Check the path.")
    if path.is_file() and path.suffix.lower() != ".zip" and not zipfile.is_zipfile(path):
        raise SotakitError(
            f"{path}: is one file, and annotations are a file for each paper. Give a folder or zip that holds "
            "<id>/annotations.json, or <id>/annotations.txt with a line of Task#Dataset#Metric#Score for each result."
        )
    files: dict[str, tuple[str, str]] = {}
    for paper, where, text in _in_folder(path) if path.is_dir() else _in_zip(path):
        earlier, earlier_text = files.setdefault(paper, (where, text))
        if earlier_text.strip() != text.strip():
            raise SotakitError(f"{earlier} and {where} annotate the same paper differently. Remove one.")
    if not files:
        raise SotakitError(f"{path}: holds no <id>/annotations.json or <id>/annotations.txt. Check the path.")
    return files


def read_annotations(path: Path) -> dict[str, Annotation]:
    found = {paper: parse_annotation(text, where) for paper, (where, text) in annotation_files(path).items()}
    warn_of_doubts(found.values())
    return found


def folder_name(paper_id: str, run: Path) -> str:
    """The id as the folder of its annotation file. One that is a path would lead out of the zip or the gold."""
    if paper_id in ("", ".", "..") or re.search(r"[/\\\x00]", paper_id):
        raise SotakitError(
            f"{run}: the id {paper_id!r} cannot name a folder. Rename that paper's file, and extract into a new run."
        )
    return paper_id


def without_version(paper_id: str) -> str:
    """An arXiv id without its `v2`; any other id as it is."""
    return re.sub(r"(?<=\d{4})v\d+$", "", paper_id)


def has_annotations(path: Path) -> bool:
    return path.is_dir() and bool(_files_in(path))
