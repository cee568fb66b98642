"""Texts with or without entities: JSON lines, and the Arrow folders in which GSAP-NER is published."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.files import clean, decode, is_litter
from sotakit.paper.entity import Entity, TaggedText, in_reading_order
from sotakit.readers import limits
from sotakit.readers.limits import too_large

JSON_ENDINGS = (".jsonl", ".ndjson")
_SHAPE = '{"id": …, "text": …, "entities": [{"label": …, "start": …, "end": …}]}'


def read_decoded(path: Path, limit: int) -> str:
    try:
        if path.stat().st_size > limit:
            raise SotakitError(f"{path}: {too_large('it', limit)}")
        return decode(path.read_bytes())
    except OSError as error:
        raise SotakitError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error


def json_rows(path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(read_decoded(path, limits.CORPUS_BYTES).split("\n"), 1):
        try:
            if line.strip():
                yield number, json.loads(line)
        except (ValueError, RecursionError) as error:
            raise SotakitError(f"{path}: line {number} is not JSON ({error}). Give one object a line.") from error


def _arrow_rows(path: Path) -> Iterable[tuple[int, Any]]:
    try:
        import pyarrow
    except ImportError as error:
        raise SotakitError(f"{path}: Arrow files need pyarrow. Run: pip install pyarrow") from error
    try:
        return enumerate(pyarrow.ipc.open_stream(path.read_bytes()).read_all().to_pylist(), 1)
    except (pyarrow.ArrowException, OSError) as error:
        raise SotakitError(f"{path}: not a readable Arrow file ({error}). Fetch it again.") from error


def _label_names(folder: Path) -> list[str]:
    try:
        column = json.loads((folder / "dataset_info.json").read_bytes())["features"]["stacked_label"]
        return list(column["feature"]["names"])
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _entities(row: dict[str, Any], names: list[str]) -> Iterator[Entity]:
    if "stacked_start" in row:
        published = zip(row["stacked_label"], row["stacked_start"], row["stacked_end"], strict=True)
        spans = [(label, start, end) for label, start, end in published if start != end]  # GSAP-NER has empty ones
        stated = [None] * len(spans)
    else:
        spans = [(entity["label"], entity["start"], entity["end"]) for entity in row["entities"]]
        stated = [entity.get("text") for entity in row["entities"]]
    for (label, start, end), quoted in zip(spans, stated, strict=True):
        if not isinstance(label, str) and label not in range(len(names)):
            raise ValueError(f"the label {label!r} is no name, and no dataset_info.json beside the file has it")
        if not 0 <= start < end <= len(row["text"]) or quoted not in (None, row["text"][start:end]):
            raise ValueError(f"the span from {start} to {end} does not fit the text; offsets count code points")
        yield Entity(label if isinstance(label, str) else names[label], start, end, clean(row["text"][start:end]))


def texts_in(path: Path, *, with_entities: bool) -> Iterator[TaggedText]:
    names = _label_names(path.parent)
    for number, row in _arrow_rows(path) if path.suffix.lower() == ".arrow" else json_rows(path):
        try:
            if not isinstance(row, dict) or not isinstance(row["text"], str):
                raise ValueError("it has no text")
            text = TaggedText(clean(str(row.get("id", f"{path.stem}|{number}"))), clean(row["text"]))
            if with_entities:
                text.entities, text.error = in_reading_order(set(_entities(row, names))), row.get("error")
            yield text
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            shape = _SHAPE if with_entities else '{"id": …, "text": …}'
            raise SotakitError(f"{path}: row {number} cannot be used: {cause}. A row is {shape}.") from error


def is_tagged_file(path: Path) -> bool:
    # Hugging Face leaves its own cache-*.arrow files beside a data set.
    return path.name.lower().endswith((".arrow", *JSON_ENDINGS)) and not path.name.startswith("cache-")


def files_under(path: Path) -> list[Path]:
    found = (file for file in sorted(path.rglob("*")) if file.is_file() and is_tagged_file(file))
    return [file for file in found if not any(map(is_litter, file.relative_to(path).parts))]


def read_tagged(paths: Iterable[Path]) -> list[TaggedText]:
    """The published folds hold each paragraph many times over, so equal rows count once."""
    texts: dict[str, tuple[TaggedText, Path]] = {}
    for path in paths:
        rows = 0
        for file in files_under(path) if path.is_dir() else [path]:
            for text in texts_in(file, with_entities=True):
                earlier, source = texts.setdefault(text.id, (text, file))
                if earlier != text:
                    raise SotakitError(f"{source} and {file}: two different texts have the id {text.id!r}. Rename one.")
                rows += 1
        if not rows:
            raise SotakitError(f"{path}: holds no tagged text. Give .jsonl files, or GSAP-NER's Arrow folders.")
    return [text for text, _ in texts.values()]
