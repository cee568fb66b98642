from pathlib import Path
from typing import Annotated, Any

import typer

from sotakit import api
from sotakit.cli.common import Bundle, Jobs, TaggedTexts, say
from sotakit.cli.flags import with_flags
from sotakit.training.entities.options import EntityOptions
from sotakit.training.llm.options import TuningOptions

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Rebuild a model from labelled papers.")
Labelled = Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders of <id>/ folders with gold.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where to write the bundle.")]


@app.command()
def tables(
    folders: Labelled,
    out: Out = Path("runs/tables-model"),
    labels: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Table labels; may be repeated.")] = None,
    claims: Annotated[
        list[Path] | None, typer.Option(metavar="RUN", help="An LLM's claims, as a run or JSONL, to learn from.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Train the table labeller from --labels, or else the listing model from the folders' annotations."""
    bundle = api.train_tables(folders, out, labels=labels or (), claims=claims or (), jobs=jobs)
    say(f"wrote the bundle; use it with: sotakit extract INPUT --bundle {bundle}")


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


@app.command()
@with_flags(EntityOptions)
def entities(
    texts: TaggedTexts,
    out: Out = Path("runs/entities-model"),
    test: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Texts to measure on; their papers are not trained on.")
    ] = None,
    jobs: Jobs = None,
    **training: Any,
) -> None:
    """Fine-tune the entity tagger and export it as int8 ONNX. The same command again resumes."""
    bundle = api.train_entities(texts, out, test=test, jobs=jobs, **training)
    say(f"wrote the bundle; use it with: sotakit tag INPUT --tagger {bundle}")


@app.command()
def references(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders of <id>/lines.jsonl.")],
    out: Out = Path("runs/references-model"),
    epochs: Annotated[int, typer.Option(metavar="N", help="Passes over the lists.")] = 8,
    seed: Annotated[int, typer.Option(metavar="N", help="For the layouts, their order and the weights.")] = 0,
    jobs: Jobs = None,
) -> None:
    """Train the reference tagger and fit its gate."""
    bundle = api.train_references(folders, out, epochs=epochs, seed=seed, jobs=jobs)
    say(f"wrote the bundle; use it with: sotakit references PDF --tagger {bundle}")
