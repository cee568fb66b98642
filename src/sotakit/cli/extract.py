from pathlib import Path
from typing import Annotated, Any

import typer

from sotakit import api
from sotakit.cli.common import (
    SOME_FAILED,
    ArxivUrl,
    AsJson,
    Everything,
    Grobid,
    Inputs,
    Jobs,
    Overwrite,
    RunFolder,
    Scheduler,
    Tagger,
    present,
    print_json,
    say,
    show,
)
from sotakit.cli.flags import with_flags
from sotakit.llm.options import LLMOptions


def _dry_run(forecast: dict[str, Any], as_json: bool) -> None:
    from sotakit.output.llm_text import forecast_text

    if as_json:
        print_json(forecast)
    else:
        show(forecast_text(forecast))
    for error in forecast["failed"].values():
        say(f"failed: {error}")
    if forecast["failed"]:
        raise typer.Exit(SOME_FAILED)


@with_flags(LLMOptions)
def extract(
    inputs: Inputs,
    out: RunFolder = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Do only the I-th of N shares of the papers; see `merge`.")
    ] = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="P", help="Keep only results of at least this confidence.")
    ] = None,
    bundle: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="A listing model or a labeller made by `train tables`; may be repeated."),
    ] = None,
    benchmarks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own benchmarks, with spellings, task and direction.")
    ] = None,
    entities: Annotated[
        bool, typer.Option("--entities", help="Also take names from the entity tagger, which is slower.")
    ] = False,
    tagger: Tagger = None,
    grobid: Grobid = None,
    arxiv_url: ArxivUrl = None,
    all_rows: Annotated[bool, typer.Option("--all-rows", help="Also keep and show the baselines.")] = False,
    overwrite: Overwrite = False,
    everything: Everything = False,
    as_json: AsJson = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show an LLM run's prompt and cost; call nothing.")
    ] = False,
    **llm: Any,
) -> None:
    """Extract (Task, Dataset, Metric, Score) results from papers. The same command again resumes."""
    from sotakit.output.progress import progress_bar

    llm |= {"jobs": jobs, "shard": shard, "bundle": bundle, "entities": entities, "tagger": tagger}
    llm |= {"grobid": grobid, "arxiv_url": arxiv_url, "benchmarks": benchmarks}
    if dry_run:
        _dry_run(api.dry_run(inputs, **llm), as_json)
        return
    llm |= {"scheduler": scheduler, "min_confidence": min_confidence, "all_rows": all_rows}
    with progress_bar() as progress:
        run = api.extract(inputs, out, overwrite=overwrite, progress=progress, **llm)
    present(run, everything=everything, as_json=as_json, is_filtered=min_confidence is not None)
