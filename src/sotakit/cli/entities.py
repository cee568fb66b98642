from pathlib import Path
from typing import Annotated, Any

import typer

from sotakit import api
from sotakit.cli.common import AsJson, Jobs, TaggedTexts, print_either, say
from sotakit.cli.flags import with_flags
from sotakit.output import entity_tables
from sotakit.training.entities.options import EntityOptions

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Measure entity taggers and annotators.")
Predicted = Annotated[Path, typer.Argument(metavar="TAGGED", help="What `sotakit tag --json` wrote.")]
Gold = Annotated[Path, typer.Option(metavar="PATH", help="A .jsonl file, or a folder of those or of Arrow files.")]
Folds = Annotated[int, typer.Option(metavar="K", help="Into how many folds the papers are dealt.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where to train. The same command again resumes.")]


@app.command()
def score(tagged: Predicted, gold: Gold, as_json: AsJson = False) -> None:
    """Exact and partial F1, by label."""
    scores = api.score_entities(tagged, gold)
    print_either(scores, [entity_tables.score_table(scores)], as_json)


@app.command()
def compare(first: Predicted, second: Predicted, gold: Gold, folds: Folds = 10, as_json: AsJson = False) -> None:
    """A paired t-test between two taggers, over folds of papers."""
    tests = api.compare_entities(first, second, gold, folds=folds)
    print_either(tests, [entity_tables.t_test_table(tests)], as_json)


@app.command()
def agreement(
    annotators: Annotated[list[Path], typer.Argument(metavar="PATH...", help="A file or folder for each annotator.")],
    as_json: AsJson = False,
) -> None:
    """Mutual F1 between annotators."""
    found = api.entity_agreement(annotators)
    print_either(found, entity_tables.agreement_tables(found), as_json)


@app.command()
@with_flags(EntityOptions)
def cross_validate(
    texts: TaggedTexts,
    out: Out = Path("runs/entities-folds"),
    folds: Folds = 10,
    jobs: Jobs = None,
    as_json: AsJson = False,
    **training: Any,
) -> None:
    """Train a tagger for each fold of papers, and measure it on that fold."""
    found = api.cross_validate_entities(texts, out, folds=folds, jobs=jobs, **training)
    print_either(
        found, [entity_tables.score_table(found["pooled"], "All folds"), entity_tables.fold_table(found)], as_json
    )


@app.command()
@with_flags(EntityOptions)
def learning_curve(
    texts: TaggedTexts,
    test: Gold,
    out: Out = Path("runs/entities-curve"),
    papers: Annotated[list[int] | None, typer.Option(metavar="N", help="A size to train on; may be repeated.")] = None,
    jobs: Jobs = None,
    as_json: AsJson = False,
    **training: Any,
) -> None:
    """Train on more and more papers, and plot F1 on the test papers."""
    curve = api.entity_learning_curve(texts, test, out, papers=papers or (), jobs=jobs, **training)
    print_either(curve, [entity_tables.curve_table(curve)], as_json)
    say(f"the plot is {curve['plot']}")
