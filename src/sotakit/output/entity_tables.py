"""Entities and their measures, as tables."""

from collections import Counter, defaultdict

from sotakit.output.figures import UNKNOWN, p_value
from sotakit.output.tables import Table
from sotakit.paper.entity import TaggedText
from sotakit.scoring.spans import ALL, KINDS, Record

_F1 = ("exact_f1", "partial_f1")


def entity_table(tagged: TaggedText) -> Table:
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for entity in tagged.entities:
        names[entity.label][" ".join(entity.text.split())] += 1
    rows = [
        (label, "; ".join(f"{name} ×{n}" if n > 1 else name for name, n in found.most_common()), str(found.total()))
        for label, found in sorted(names.items())
    ]
    return Table(tagged.id, ("Label", "Entities", "Spans"), rows, "" if rows else "no entities", labels=2)


def _figures(record: Record, names: tuple[str, ...] = _F1) -> list[str]:
    return [f"{record[name]:.1f}" for name in names]


def score_table(scores: Record, title: str = "Entities", note: str = "") -> Table:
    names = ("exact_f1", "exact_precision", "exact_recall", "partial_f1")
    parts = {**scores["labels"], ALL: scores}
    rows = [[label, *_figures(part, names), f"{part['gold']:,}"] for label, part in parts.items()]
    counted = f"Scored on {scores['texts']:,} texts; {scores['failed_texts']:,} failed or missing. {note}".strip()
    return Table(title, ("Label", "Exact F1", "Precision", "Recall", "Partial F1", "Gold spans"), rows, counted)


def fold_table(found: Record) -> Table:
    rows = [[str(number), *_figures(fold)] for number, fold in enumerate(found["folds"], 1)]
    rows.append(["mean ± sd", *("{mean:.1f} ± {sd:.1f}".format(**found[name]) for name in _F1)])
    return Table("By fold", ("Fold", "Exact F1", "Partial F1"), rows)


def t_test_table(tests: Record) -> Table:
    rows = []
    for kind in KINDS:
        test = tests[f"{kind}_f1"]
        outcome = [UNKNOWN] * 2 if test["t"] is None else [f"{test['t']:.2f}", p_value(test["p"])]
        rows.append([f"{kind.title()} F1", *_figures(test, ("first", "second")), f"{test['gain']:+.1f}", *outcome])
    note = "Means over {} folds of papers. Failed or missing texts: {} and {}.".format(
        tests["folds"], *tests["failed_texts"]
    )
    return Table("Paired t-test", ("", "First", "Second", "Gain", "t", "p"), rows, note)


def agreement_tables(found: Record) -> list[Table]:
    by_label = [[label, *_figures(part)] for label, part in {**found["labels"], ALL: found}.items()]
    by_pair = [[pair["first"], pair["second"], str(pair["texts"]), *_figures(pair)] for pair in found["pairs"]]
    return [
        Table("Mutual F1", ("Label", "Exact F1", "Partial F1"), by_label, "The mean over the pairs."),
        Table("By pair", ("Annotator", "Annotator", "Texts", "Exact F1", "Partial F1"), by_pair, labels=2),
    ]


def curve_table(curve: Record) -> Table:
    rows = [[str(point["papers"]), *_figures(point)] for point in curve["points"]]
    return Table("Learning curve", ("Papers", "Exact F1", "Partial F1"), rows, labels=0)
