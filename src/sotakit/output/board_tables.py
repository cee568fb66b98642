"""A board as a table of plain text, for the terminal, Markdown and LaTeX."""

from typing import Any

from sotakit.leaderboards.quotes import Conditions
from sotakit.leaderboards.ranking import Board
from sotakit.output.figures import UNKNOWN
from sotakit.output.tables import Table
from sotakit.paper import result_table

SIGNS = {
    "aliases": "your aliases",
    "benchmarks": "your file of benchmarks",
    "arrows": "the papers' arrows",
    "catalogue": "its name",
    "bold": "the papers' bold",
}


def metric_name(metric: str) -> str:
    return "Unnamed metric" if metric == result_table.UNKNOWN else metric


def dataset_of(board: Board) -> str:
    """With the board's subset, split and setting."""
    stated = [board[facet] for facet in Conditions._fields if board.get(facet)]
    return f"{board['dataset']} ({', '.join(stated)})" if stated else str(board["dataset"])


def title_of(board: Board) -> str:
    return f"{board['task']} / {dataset_of(board)} / {board['metric']}"


def direction_note(board: Board) -> str:
    if board["direction"] is None:
        return "It is not known whether higher or lower is better, so the rows have no rank. An alias file can say."
    return f"{board['direction'].capitalize()} is better, by {SIGNS[board['direction_from']]}."


def notes_on(row: dict[str, Any]) -> list[str]:
    flags = {
        "baseline": not row["own"],
        "reviewed": row["review"],
        "outlier": row["outlier"],
        "impossible" if row["impossible"] else "doubtful": row["doubtful"],
    }
    conflicts = [f"{other['papers'][0]} gives {other['score']}" for other in row["conflicts"][:3]]
    return [note for note, applies in flags.items() if applies] + conflicts


def board_table(board: Board, top: int | None = None) -> Table:
    rows = []
    for row in board["rows"][:top]:
        first, *others = dict.fromkeys(source["paper"] for source in row["sources"])
        paper = f"{first} and {len(others)} more" if others else first
        rows.append([str(row["rank"] or UNKNOWN), row["system"], paper, "; ".join(notes_on(row)), row["score"]])
    note = direction_note(board)
    if more := len(board["rows"]) - len(rows):
        note += f" {more} more row(s); raise --top to see them."
    return Table(title_of(board), ("#", "Model", "Paper", "Notes", "Score"), rows, note, labels=4)
