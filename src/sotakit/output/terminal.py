"""Tables for people. Text from papers is always wrapped as plain `Text`, never read as markup."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import starmap
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sotakit.extractors import showing
from sotakit.output import tables
from sotakit.output.result_grids import DOUBT, column_width, result_tables
from sotakit.output.text import harmless
from sotakit.paper import Answer, Paper
from sotakit.scoring.measures import FIELDS

_PIPED_WIDTH = 160


def plain(text: object, style: str = "") -> Text:
    return Text(harmless(str(text)), style)


def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = max(made.width, _PIPED_WIDTH)
    return made


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]], numeric: Sequence[str] = ()) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        is_number = header in numeric
        table.add_column(plain(header), justify="right" if is_number else "left", no_wrap=is_number, overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    return table


def print_tables(out: Console, shown: Iterable[tables.Table]) -> None:
    for table in shown:
        out.print(plain(table.title, "bold"))
        grid = _table(table.headers, table.rows)
        for place, column in list(enumerate(grid.columns))[table.labels :]:
            column.justify = "right"
            column.min_width = max(
                len(word) for row in table.rows for word in row[place].split(" ")
            )  # never cut a figure
        grid.collapse_padding = False
        out.print(grid)
        out.print(plain(f"{table.note}\n", "dim"))


def _aligned(table: tables.Table) -> tuple[list[str], list[str]]:
    """The lines of its header and of its rows, with nothing wrapped."""
    headers = [harmless(header).split("\n") for header in table.headers]
    depth = max(map(len, headers))
    lines = [*zip(*([""] * (depth - len(parts)) + parts for parts in headers), strict=True)]
    lines += [tuple(" ".join(harmless(cell).split()) for cell in row) for row in table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(place: int, cell: str) -> str:
        padding = " " * (widths[place] - cell_len(cell))
        return cell + padding if place < table.labels else padding + cell

    joined = ["   ".join(starmap(padded, enumerate(line))) for line in lines]
    return joined[:depth], joined[depth:]


def _wrapped(table: tables.Table) -> Table:
    """Headers and names are wrapped, and never a score."""
    grid = _table(table.headers, table.rows)
    grid.collapse_padding = False
    for place, column in list(enumerate(grid.columns))[table.labels :]:
        column.justify = "right"
        column.width = column_width(table.headers[place], [row[place] for row in table.rows])
    return grid


def _print_grid(out: Console, table: tables.Table) -> None:
    out.print(plain(table.title, "underline"), no_wrap=True, overflow="ellipsis")
    header, rows = _aligned(table)
    if (width := cell_len(header[0])) > out.width:
        out.print(_wrapped(table))
    else:  # rich lays out a table cell by cell, which for a long run takes seconds
        rule = box.SIMPLE_HEAD.substitute(out.options).head_row_horizontal * width
        out.print(Text("\n".join(header), "bold"), Text("\n".join([rule, *rows])), sep="\n", soft_wrap=True)
    if table.note:
        out.print(plain(table.note, "dim"))
    out.print()


def print_answer(out: Console, answer: Answer, *, everything: bool, paper: Paper | None = None) -> None:
    if answer.status != "results" or paper is None:
        out.print(plain(answer.paper, "bold") + plain(f": {answer.status}", "" if answer.answered else "red"))
        out.print()
        return
    shown = answer.results if everything else showing.shown(answer.results)
    out.print(plain(answer.paper, "bold") + plain(f"  {paper.title}"), no_wrap=True, overflow="ellipsis")
    for table in result_tables(paper, shown, out.width):
        _print_grid(out, table)
    if any(result.is_doubtful for result in shown):
        out.print(plain(f"{DOUBT} after a score marks it as doubtful; check its names and its row in the paper", "dim"))
    for result in (result for result in shown if result.score is None):
        said = (result.claimed or {}).get("score")
        note = f" (the model said {said}, which the paper does not bear out)" if said else ""
        out.print(plain(f"score not found: {result.task} / {result.dataset} / {result.metric}{note}", "dim"))
    if hidden := len(answer.results) - len(shown):
        out.print(
            plain(
                f"{hidden} more result(s), such as ablations or improbable scores; --all shows them",
                "dim",
            )
        )
    out.print()


def print_paper(out: Console, paper: Paper) -> None:
    out.print(plain(paper.title or "(no title)", "bold"))
    for line in filter(None, (", ".join(paper.authors), "  ".join(filter(None, (paper.date, paper.link))))):
        out.print(plain(line))
    out.print(plain(f"{paper.id}: {len(paper.text.split()):,} words, {len(paper.references)} references\n"))
    for section in paper.sections:
        out.print(plain("  " * (section.level - 1) + (section.title or "(untitled)")))
    for index, table in enumerate(paper.tables):
        out.print(plain(f"\n{paper.table_name(index)}", "bold"))
        out.print(plain(paper.text[table.start : table.end]), soft_wrap=True)


def print_scores(out: Console, scores: Mapping[str, float]) -> None:
    def row(label: str, name: str) -> list[str]:
        exact = name if name == "TUPLE" else f"{name}_EXACT"
        figures = [scores[f"{exact}_{measure}"] for measure in ("f1", "precision", "recall")]
        inexact = scores.get(f"{name}_INEXACT_f1")
        return [label, *(f"{figure:.2f}" for figure in figures), "" if inexact is None else f"{inexact:.2f}"]

    headers = ("", "Exact F1", "Precision", "Recall", "Inexact F1")
    rows = [row(name.title(), name) for name in (*FIELDS, "OVERALL")] + [row("Whole tuple", "TUPLE")]
    out.print(_table(headers, rows, headers[1:]))
    rouge = ", ".join(f"{name} {scores[f'SUMMARY_{name}']:.2f}" for name in ("R1", "R2", "RL", "RLsum"))
    out.print(f"\nAccuracy {scores['CLASSIFY_GeneralAcc']:.2f}; ROUGE {rouge}")
    out.print(
        f"Scored on {scores['papers']} of the gold's {scores['gold_papers']} papers; "
        f"{scores['failed_papers']} failed or missing."
    )


def print_stats(out: Console, stats: Mapping[str, Any]) -> None:
    counts = [(name.replace("_", " "), f"{value:,}") for name, value in stats.items() if isinstance(value, int)]
    found = [(f"gold {name}s found in their paper", f"{share:.1f}%") for name, share in stats["found_in_paper"].items()]
    out.print(_table(("Corpus", "Count"), counts + found, ("Count",)))
    for name, uses in stats["most_frequent"].items():
        if uses:
            out.print()
            out.print(_table((name.title(), "Papers"), uses.items(), ("Papers",)))
