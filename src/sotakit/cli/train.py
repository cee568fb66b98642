from pathlib import Path
from typing import Annotated, Any

import typer

from sotakit import api
from sotakit.cli.common import Bundle, Jobs, say
from sotakit.cli.flags import with_flags
from sotakit.training.llm.options import TuningOptions

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Rebuild a model from labelled papers.")
Labelled = Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders of <id>/ folders with gold.")]


@app.command()
def tables(
    folders: Labelled,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the bundle.")] = Path("runs/tables-model"),
    jobs: Jobs = None,
) -> None:
    """Train the embedded extractor and build its catalogue of benchmarks."""
    say(f"wrote the bundle; use it with: sotakit extract INPUT --bundle {api.train_tables(folders, out, jobs=jobs)}")


@app.command()
@with_flags(TuningOptions)
def llm(
    folders: Labelled,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to train; by default runs/llm-model.")] = None,
    jsonl: Annotated[Path | None, typer.Option(metavar="FILE", help="Only write the examples, as chat JSONL.")] = None,
    bundle: Bundle = None,
    jobs: Jobs = None,
    **tuning: Any,
) -> None:
    """Fine-tune an LLM with LoRA, or write its instruction set. The same command again resumes."""
    say(f"wrote {api.train_llm(folders, out, jsonl=jsonl, bundle=bundle, jobs=jobs, **tuning)}")
