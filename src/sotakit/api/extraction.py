"""Reading papers and extracting their results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, overload

from sotakit.api.arguments import check_options, paths_of, tables_model
from sotakit.api.components import Backend, Extractor, Reader
from sotakit.api.extractor_choice import chosen_runner, llm_of
from sotakit.api.inputs import Inputs, items_of, papers_in
from sotakit.api.keywords import (
    BackendName,
    ExtractKeywords,
    LLMKeywords,
    PromptKeywords,
    checks_keywords,
    with_keywords,
)
from sotakit.api.records.extraction import Bibliography, Forecast, PaperContext
from sotakit.errors import PaperFailure, SotakitError
from sotakit.files import AnyPath
from sotakit.llm.options import LLMOptions
from sotakit.paper import Answer, Paper

if TYPE_CHECKING:
    from sotakit.readers import PaperInput
    from sotakit.runs import Run


def _whole_paper(given: PaperInput) -> Paper:
    from sotakit.readers import read_paper
    from sotakit.readers.builder import append_bibliography

    paper = read_paper(given)
    append_bibliography(paper)
    return paper


@checks_keywords
def read(
    paper: AnyPath, *, grobid: str | None = None, arxiv_url: str | None = None, reader: Reader | None = None
) -> Paper:
    """Parses one paper: a file, a source folder, an archive, or `arxiv:ID`, which is fetched from `arxiv_url`."""
    from sotakit.readers import discover_one

    if reader is None:
        return _whole_paper(discover_one(paper, grobid, arxiv_url))
    first, *others = papers_in([Path(paper)], grobid, arxiv_url, reader)
    if others:
        raise SotakitError(f"{paper}: holds {len(others) + 1} papers. Give one of them, such as {first.label}.")
    return _whole_paper(first)


@checks_keywords
def references(
    paper: AnyPath, *, tagger: AnyPath | None = None, grobid: str | None = None, arxiv_url: str | None = None
) -> Bibliography:
    """The `entries` of a paper's bibliography or a lines.jsonl, the `method` that split them, its `confidence`."""
    from sotakit.readers import discover_one, reference_list
    from sotakit.taggers.references import bundle

    folder = None if tagger is None else Path(tagger)
    if folder:
        bundle.load(folder)  # a bad bundle is refused even if the paper has no references
    if Path(paper).suffix.lower() == ".jsonl":
        return Bibliography.of(reference_list.of_lines(Path(paper), folder))
    given = replace(discover_one(paper, grobid, arxiv_url), reference_tagger=folder)
    return Bibliography.of(reference_list.of_paper(_whole_paper(given)))


@overload
def extract(inputs: Paper, out: None = None, **keywords: Unpack[ExtractKeywords]) -> Answer: ...
@overload
def extract(inputs: AnyPath | Iterable[AnyPath], out: None = None, **keywords: Unpack[ExtractKeywords]) -> Run: ...
@overload
def extract(inputs: Iterable[Paper], out: None = None, **keywords: Unpack[ExtractKeywords]) -> list[Answer]: ...
@overload
def extract(inputs: Inputs, out: AnyPath, **keywords: Unpack[ExtractKeywords]) -> Run: ...
@overload
def extract(inputs: AnyPath | Iterable[AnyPath], out: AnyPath | None, **keywords: Unpack[ExtractKeywords]) -> Run: ...
@checks_keywords
@with_keywords(LLMKeywords, LLMOptions)
def extract(
    inputs: Inputs,
    out: AnyPath | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    shard: str | None = None,
    min_confidence: float | None = None,
    bundle: AnyPath | Iterable[AnyPath] | None = None,
    benchmarks: AnyPath | None = None,
    entities: bool = False,
    tagger: AnyPath | None = None,
    grobid: str | None = None,
    arxiv_url: str | None = None,
    all_rows: bool = False,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
    reader: Reader | None = None,
    extractor: Extractor | None = None,
    backend: BackendName | Backend = "server",
    **llm: Unpack[LLMKeywords],
) -> Run | Answer | list[Answer]:
    """Extracts every paper's results into the run folder `out`, resuming it if it exists.

    `Paper` objects without `out` leave no run: one gives its `Answer`, and several give a list of answers.
    With `model=` an LLM does the work. `reader`, `extractor` and `backend` take objects of your own.
    `bundle` is a trained listing model, a labeller, or one of each. `benchmarks` is a file of your own.
    `requests=` and `replies=` write and read OpenAI's batch JSONL in place of a server.
    A paper that fails has the status `failed`, and raises an error only if its one `Answer` was asked for.
    `progress` gets the papers done and to do.
    """
    from sotakit.cluster import workers_for
    from sotakit.runs.extraction import answers_without_a_run, default_folder, extract_into
    from sotakit.runs.shards import Shard

    check_options(jobs=jobs, min_confidence=min_confidence)
    items, share = items_of(inputs), None if shard is None else Shard.parse(shard)
    papers = papers_in(items, grobid, arxiv_url, reader)
    options, own_backend = llm_of(llm, backend)
    tables = tables_model(bundle, entities, tagger, benchmarks)
    runner = chosen_runner(options, own_backend, extractor, tables, float(min_confidence or 0), all_rows)
    if scheduler is None:
        jobs = _jobs_with(jobs, reader, extractor, own_backend)
    paths = [item for item in items if isinstance(item, Path)]
    if out is None and not paths:
        resumable = {"shard": shard, "scheduler": scheduler, "batch": options.batch}
        _check_needs_no_run(resumable | {"requests": options.requests, "replies": options.replies})
        answers = answers_without_a_run(papers, runner, jobs, progress)
        return _answered(answers[0]) if isinstance(inputs, Paper) else answers
    folder = default_folder(paths, papers, runner, share) if out is None else Path(out)
    with workers_for(scheduler, jobs) as workers:
        return extract_into(folder, papers, runner, jobs=workers, overwrite=overwrite, progress=progress, shard=share)


def _jobs_with(jobs: int | None, *components: object) -> int | None:
    """A user's objects may hold a GPU or a connection, so they stay in this process unless `jobs` is given."""
    return 1 if jobs is None and any(component is not None for component in components) else jobs


def _check_needs_no_run(keywords: Mapping[str, object]) -> None:
    if given := [name for name, value in keywords.items() if value]:
        raise SotakitError(f"{given[0]}= needs a run, which a later call can go on with. Give its folder as out=.")


def _answered(answer: Answer) -> Answer:
    """A failure has no results, and alone it would pass for a paper without any."""
    if not answer.answered:
        raise PaperFailure(answer.error)
    return answer


@checks_keywords
def merge(runs: Iterable[Run | AnyPath], out: AnyPath, *, partial: bool = False, overwrite: bool = False) -> Run:
    """Joins runs with the same settings. A missing shard is an error, unless `partial`."""
    from sotakit.runs import merging

    return merging.merge(paths_of(runs), Path(out), partial=partial, overwrite=overwrite)


@checks_keywords
@with_keywords(LLMKeywords, LLMOptions)
def dry_run(
    inputs: Inputs,
    *,
    jobs: int | None = None,
    shard: str | None = None,
    bundle: AnyPath | Iterable[AnyPath] | None = None,
    benchmarks: AnyPath | None = None,
    entities: bool = False,
    tagger: AnyPath | None = None,
    grobid: str | None = None,
    arxiv_url: str | None = None,
    reader: Reader | None = None,
    backend: BackendName | Backend = "server",
    **llm: Unpack[LLMKeywords],
) -> Forecast:
    """The first prompt, and the calls, tokens and cost that `extract` would need. No server is asked."""
    from sotakit.extractors.prompted.config import PromptConfig
    from sotakit.runs import previews
    from sotakit.runs.shards import Shard

    check_options(jobs=jobs)
    options, own_backend = llm_of(llm, backend)
    if options.model is None:
        raise SotakitError("--dry-run is for extraction with an LLM. Add --model, or leave it out.")
    share = Shard.parse("1/1" if shard is None else shard)
    papers = [given for given in papers_in(items_of(inputs), grobid, arxiv_url, reader) if share.holds(given.id)]
    tables = tables_model(bundle, entities, tagger, benchmarks)
    config = PromptConfig.of(options, tables, backend=own_backend)
    return Forecast.of(previews.dry_run(papers, config, _jobs_with(jobs, reader, own_backend)))


@checks_keywords
@with_keywords(PromptKeywords, LLMOptions)
def context(
    inputs: Inputs,
    context: AnyPath = "evidence",
    *,
    jobs: int | None = None,
    bundle: AnyPath | None = None,
    grobid: str | None = None,
    arxiv_url: str | None = None,
    reader: Reader | None = None,
    backend: BackendName = "server",
    **llm: Unpack[PromptKeywords],
) -> Iterator[PaperContext]:
    """For each paper, what an LLM would be shown of it. Takes `context_tokens=`, `model=` and `tokenizer=`."""
    from sotakit.runs.previews import contexts_of

    check_options(jobs=jobs)
    options = LLMOptions.of(llm, context=context, backend=backend)
    papers = papers_in(items_of(inputs), grobid, arxiv_url, reader)
    contexts = contexts_of(papers, options, tables_model(bundle), _jobs_with(jobs, reader))
    return (PaperContext.of(shown) for shown in contexts)
