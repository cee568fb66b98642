"""Reading papers and extracting their results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from sotakit.api.arguments import check_options, paths_of, tables_model
from sotakit.api.keywords import BackendName, LLMKeywords, PromptKeywords, checks_keywords, with_keywords
from sotakit.api.records.extraction import Bibliography, Forecast, PaperContext
from sotakit.errors import SotakitError
from sotakit.files import AnyPath
from sotakit.llm.options import LLMOptions

if TYPE_CHECKING:
    from sotakit.paper import Paper
    from sotakit.runs import Run


def _one_paper(path: AnyPath, grobid: str | None, arxiv_url: str | None, tagger: Path | None = None) -> Paper:
    from sotakit.readers import discover_one, read_paper
    from sotakit.readers.builder import append_bibliography

    paper = read_paper(replace(discover_one(path, grobid, arxiv_url), reference_tagger=tagger))
    append_bibliography(paper)
    return paper


@checks_keywords
def read(paper: AnyPath, *, grobid: str | None = None, arxiv_url: str | None = None) -> Paper:
    """Parses one paper: a file, a source folder, an archive, or `arxiv:ID`, which is fetched from `arxiv_url`."""
    return _one_paper(paper, grobid, arxiv_url)


@checks_keywords
def references(
    paper: AnyPath, *, tagger: AnyPath | None = None, grobid: str | None = None, arxiv_url: str | None = None
) -> Bibliography:
    """The `entries` of a paper's bibliography or a lines.jsonl, the `method` that split them, its `confidence`."""
    from sotakit.readers import reference_list
    from sotakit.taggers.references import bundle

    folder = None if tagger is None else Path(tagger)
    if folder:
        bundle.load(folder)  # a bad bundle is refused even if the paper has no references
    if Path(paper).suffix.lower() == ".jsonl":
        return Bibliography.of(reference_list.of_lines(Path(paper), folder))
    return Bibliography.of(reference_list.of_paper(_one_paper(paper, grobid, arxiv_url, folder)))


@checks_keywords
@with_keywords(LLMKeywords, LLMOptions)
def extract(
    inputs: AnyPath | Iterable[AnyPath],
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
    backend: BackendName = "server",
    **llm: Unpack[LLMKeywords],
) -> Run:
    """Extracts every paper's results into the run folder `out`, resuming it if it exists.

    With `model=` an LLM does the work, and the command's other flags are keywords: `base_url=`, `context=`, `shots=`.
    `bundle` is a trained listing model, a labeller, or one of each. `benchmarks` is a file of the user's own.
    `requests=` and `replies=` write and read OpenAI's batch JSONL in place of a server.
    A paper that fails is stored as failed and raises nothing. `progress` gets the papers done and to do.
    """
    from sotakit.cluster import workers_for
    from sotakit.readers import discover
    from sotakit.runs.extraction import default_folder, extract_into, runner_for
    from sotakit.runs.shards import Shard

    check_options(jobs=jobs, min_confidence=min_confidence)
    paths, share = paths_of(inputs), None if shard is None else Shard.parse(shard)
    papers = discover(paths, grobid, arxiv_url)
    runner = runner_for(
        LLMOptions.of(llm, backend=backend),
        tables_model(bundle, entities, tagger, benchmarks),
        float(min_confidence or 0),
        all_rows,
    )
    folder = default_folder(paths, papers, runner, share) if out is None else Path(out)
    with workers_for(scheduler, jobs) as workers:
        return extract_into(folder, papers, runner, jobs=workers, overwrite=overwrite, progress=progress, shard=share)


@checks_keywords
def merge(runs: Iterable[Run | AnyPath], out: AnyPath, *, partial: bool = False, overwrite: bool = False) -> Run:
    """Joins runs with the same settings. A missing shard is an error, unless `partial`."""
    from sotakit.runs import merging

    return merging.merge(paths_of(runs), Path(out), partial=partial, overwrite=overwrite)


@checks_keywords
@with_keywords(LLMKeywords, LLMOptions)
def dry_run(
    inputs: AnyPath | Iterable[AnyPath],
    *,
    jobs: int | None = None,
    shard: str | None = None,
    bundle: AnyPath | Iterable[AnyPath] | None = None,
    benchmarks: AnyPath | None = None,
    entities: bool = False,
    tagger: AnyPath | None = None,
    grobid: str | None = None,
    arxiv_url: str | None = None,
    backend: BackendName = "server",
    **llm: Unpack[LLMKeywords],
) -> Forecast:
    """The first prompt, and the calls, tokens and cost that `extract` would need. No server is asked."""
    from sotakit.extractors.prompted.config import PromptConfig
    from sotakit.readers import discover
    from sotakit.runs import previews
    from sotakit.runs.shards import Shard

    check_options(jobs=jobs)
    options = LLMOptions.of(llm, backend=backend)
    if options.model is None:
        raise SotakitError("--dry-run is for extraction with an LLM. Add --model, or leave it out.")
    share = Shard.parse("1/1" if shard is None else shard)
    papers = [given for given in discover(paths_of(inputs), grobid, arxiv_url) if share.holds(given.id)]
    return Forecast.of(
        previews.dry_run(papers, PromptConfig.of(options, tables_model(bundle, entities, tagger, benchmarks)), jobs)
    )


@checks_keywords
@with_keywords(PromptKeywords, LLMOptions)
def context(
    inputs: AnyPath | Iterable[AnyPath],
    context: AnyPath = "evidence",
    *,
    jobs: int | None = None,
    bundle: AnyPath | None = None,
    grobid: str | None = None,
    arxiv_url: str | None = None,
    backend: BackendName = "server",
    **llm: Unpack[PromptKeywords],
) -> Iterator[PaperContext]:
    """For each paper, what an LLM would be shown of it. Takes `context_tokens=`, `model=` and `tokenizer=`."""
    from sotakit.readers import discover
    from sotakit.runs.previews import contexts_of

    check_options(jobs=jobs)
    options = LLMOptions.of(llm, context=context, backend=backend)
    papers = discover(paths_of(inputs), grobid, arxiv_url)
    return (PaperContext.of(shown) for shown in contexts_of(papers, options, tables_model(bundle), jobs))
