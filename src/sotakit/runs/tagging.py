"""The `tag` command's work: texts and papers in, tagged texts out, in the order given. Nothing is stored."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.executors import in_order, overlapped, run_each
from sotakit.llm.options import LLMOptions
from sotakit.paper import Answer
from sotakit.paper.entity import Entity, TaggedText
from sotakit.readers import PaperInput, discover, limits, read_paper
from sotakit.readers.tagged import files_under, is_tagged_file, read_decoded, texts_in
from sotakit.runs.runner import alone, died
from sotakit.taggers.entities import regions
from sotakit.taggers.entities.bundle import EntityModel

Item = tuple[PaperInput, str | None]  # a paper to read, or a text with the file it came from
Tag = Callable[[str, list[regions.Region]], list[Entity]]


def _items_at(path: Path, arxiv_url: str | None) -> list[Item]:
    if path.is_dir():
        try:
            return [(given, None) for given in discover([path], arxiv_url=arxiv_url)]
        except SotakitError:
            if not (files := files_under(path) + sorted(path.glob("[!.]*.[tT][xX][tT]"))):
                raise
        return [item for file in files for item in _items_at(file, arxiv_url)]
    if path.suffix.lower() == ".txt":
        return [(PaperInput(path.stem, path), read_decoded(path, limits.TEXT_BYTES))]
    if is_tagged_file(path):
        return [(PaperInput(text.id, path), text.text) for text in texts_in(path, with_entities=False)]
    return [(given, None) for given in discover([path], arxiv_url=arxiv_url)]


def items_of(paths: Iterable[Path], arxiv_url: str | None = None) -> list[Item]:
    return [item for path in paths for item in _items_at(path, arxiv_url)]


def _tagged(tag: Tag, numbered: tuple[int, Item]) -> tuple[int, TaggedText]:
    number, (given, text) = numbered

    def work() -> TaggedText:
        if text is not None:
            return TaggedText(given.id, text, tag(text, regions.paragraphs(text)))
        paper = read_paper(given)
        return TaggedText(given.id, paper.text, tag(paper.text, regions.whole(paper)))

    outcome = alone(given, work)
    return number, TaggedText(given.id, text or "", error=outcome.error) if isinstance(outcome, Answer) else outcome


def _died(numbered: tuple[int, Item]) -> tuple[int, TaggedText]:
    number, (given, text) = numbered
    return number, TaggedText(given.id, text or "", error=died(given).error)


def with_bundle(items: list[Item], model: EntityModel, jobs: int | None) -> Iterator[TaggedText]:
    _ = model.tagger  # a bundle that cannot be loaded stops the command, and forked workers share it
    return in_order(run_each(partial(_tagged, model), list(enumerate(items)), jobs, _died))


def with_llm(items: list[Item], options: LLMOptions, template: Path | None) -> Iterator[TaggedText]:
    from sotakit.extractors.prompted.entities import prompted_tagger

    with prompted_tagger(options, template) as tagger:
        yield from in_order(overlapped(partial(_tagged, tagger), enumerate(items), tagger.served_model.concurrency))
