"""Tagging entities, and measuring taggers."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Unpack

from sotakit.api.arguments import check_options, paths_of
from sotakit.api.keywords import BackendName, EntityKeywords, ModelKeywords, checks_keywords, with_keywords
from sotakit.api.records.entities import CrossValidation, EntityAgreement, EntityComparison, EntityScores, LearningCurve
from sotakit.errors import SotakitError
from sotakit.files import AnyPath
from sotakit.llm.options import LLMOptions
from sotakit.paper.entity import Entity, TaggedText
from sotakit.training.entities.options import EntityOptions

Texts = AnyPath | Iterable[TaggedText]


@checks_keywords
@with_keywords(ModelKeywords, LLMOptions)
def tag(
    inputs: AnyPath | Iterable[AnyPath],
    *,
    tagger: AnyPath | None = None,
    prompt: AnyPath | None = None,
    jobs: int | None = None,
    arxiv_url: str | None = None,
    backend: BackendName = "server",
    **llm: Unpack[ModelKeywords],
) -> Iterator[TaggedText]:
    """Tags papers, .txt files and .jsonl files of {id, text}. With `model=` an LLM does it.

    A text that fails has an `error` and raises nothing.
    """
    from sotakit.runs import tagging
    from sotakit.taggers.entities.bundle import EntityModel

    check_options(jobs=jobs)
    options, items = LLMOptions.of(llm, backend=backend), tagging.items_of(paths_of(inputs), arxiv_url)
    if options.model is not None:
        if tagger is not None:
            raise SotakitError("--tagger and --model each name a tagger. Give one of them.")
        return tagging.with_llm(items, options, None if prompt is None else Path(prompt))
    if unused := options.changed if prompt is None else [*options.changed, "--prompt"]:
        raise SotakitError(f"{unused[0]} is for tagging with an LLM. Add --model, or leave it out.")
    return tagging.with_bundle(items, EntityModel.of(None if tagger is None else Path(tagger)), jobs)


@checks_keywords
def tag_text(text: str, *, tagger: AnyPath | None = None) -> list[Entity]:
    """The entities of a string, in reading order."""
    from sotakit.taggers.entities.bundle import EntityModel

    return EntityModel.of(None if tagger is None else Path(tagger)).tagger(text)


def _read(paths: AnyPath | Iterable[AnyPath]) -> list[TaggedText]:
    from sotakit.readers.tagged import read_tagged

    return read_tagged(paths_of(paths))


def _pairs(tagged: Texts, gold: list[TaggedText]) -> list[tuple[TaggedText, TaggedText]]:
    from sotakit.scoring.spans import paired

    if isinstance(tagged, str) or not isinstance(tagged, Iterable):
        return paired(_read(tagged), gold, str(tagged))
    return paired(list(tagged), gold, "the tagged texts")


@checks_keywords
def score_entities(tagged: Texts, gold: AnyPath) -> EntityScores:
    """Exact and partial precision, recall and F1 in percent, overall and by label. Takes a file, or what `tag` gave."""
    from sotakit.scoring.spans import scores

    return EntityScores.of(scores(_pairs(tagged, _read(gold))))


@checks_keywords
def compare_entities(first: Texts, second: Texts, gold: AnyPath, *, folds: int = 10) -> EntityComparison:
    """A paired t-test between two taggers' F1, over folds of the gold's papers."""
    from sotakit.scoring.spans import t_tests

    texts = _read(gold)
    return EntityComparison.of(t_tests(_pairs(first, texts), _pairs(second, texts), folds))


@checks_keywords
def entity_agreement(annotators: Iterable[AnyPath]) -> EntityAgreement:
    """Mutual F1, from a file or folder for each annotator."""
    from sotakit.scoring.spans import agreement

    return EntityAgreement.of(agreement({str(path): _read(path) for path in paths_of(annotators)}))


@checks_keywords
@with_keywords(EntityKeywords, EntityOptions)
def cross_validate_entities(
    texts: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    folds: int = 10,
    jobs: int | None = None,
    **training: Unpack[EntityKeywords],
) -> CrossValidation:
    """Trains a tagger for each fold of papers, with the options of `train_entities`, and measures it on that fold."""
    from sotakit.training.entities.studies import cross_validate

    check_options(jobs=jobs)
    return CrossValidation.of(cross_validate(_read(texts), folds, Path(out), EntityOptions.of(training), jobs))


@checks_keywords
@with_keywords(EntityKeywords, EntityOptions)
def entity_learning_curve(
    texts: AnyPath | Iterable[AnyPath],
    test: AnyPath,
    out: AnyPath,
    *,
    papers: Iterable[int] = (),
    jobs: int | None = None,
    **training: Unpack[EntityKeywords],
) -> LearningCurve:
    """Trains on each number of `papers`, measures on `test`, and writes a plot into `out`."""
    from sotakit.training.entities.studies import learning_curve

    check_options(jobs=jobs)
    return LearningCurve.of(
        learning_curve(_read(texts), _read(test), list(papers), Path(out), EntityOptions.of(training), jobs)
    )
