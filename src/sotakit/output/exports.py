"""The `export` command's formats."""

import json
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.leaderboards.ranking import Board
from sotakit.leaderboards.systems import system_key
from sotakit.output.board_tables import board_table, dataset_of
from sotakit.output.tables import Table, csv_text, latex, markdown
from sotakit.runs.findings import COLUMNS

ENDINGS = {".csv": "csv", ".jsonl": "jsonl", ".md": "markdown", ".tex": "latex", ".json": "pwc"}
FORMATS = (*ENDINGS.values(), "gold")
_ROWS_A_FLOAT = 45
_FLOATS_HELD = 30  # LaTeX stops if over 52 wait for their place

Record = dict[str, Any]


def format_for(out: Path, given: str | None) -> str:
    form = given.lower() if given else ENDINGS.get(out.suffix.lower())
    if form not in FORMATS:
        raise SotakitError(
            f"{out}: in which format? End its name in {', '.join(ENDINGS)}, or give --format {'|'.join(FORMATS)}."
        )
    return form


def _flat(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value


def flat_text(records: list[Record], form: str) -> str:
    if form == "jsonl":
        return "".join(json.dumps(record) + "\n" for record in records)
    return csv_text([COLUMNS, *(list(map(_flat, record.values())) for record in records)])


def _in_parts(table: Table) -> list[Table]:
    """A LaTeX float cannot run over a page."""
    parts = [table.rows[start : start + _ROWS_A_FLOAT] for start in range(0, len(table.rows), _ROWS_A_FLOAT)]
    titles = [f"{table.title} (continued)" if number else table.title for number in range(len(parts))]
    return [
        Table(title, table.headers, rows, table.note, table.labels) for title, rows in zip(titles, parts, strict=True)
    ]


def document_text(boards: list[Board], records: list[Record], form: str) -> str:
    tables, names = list(map(board_table, boards)), ("paper", "task", "dataset", "metric")
    if unscored := [[record[name] for name in names] for record in records if record["likely"] and not record["score"]]:
        tables.append(Table("Results whose score was not found", [name.title() for name in names], unscored, labels=4))
    if form == "markdown":
        return "\n".join(map(markdown, tables))
    floats = [latex(part) for table in tables for part in _in_parts(table)]
    batches = ("\n".join(floats[start : start + _FLOATS_HELD]) for start in range(0, len(floats), _FLOATS_HELD))
    return "% Needs \\usepackage{booktabs}.\n" + "\\clearpage\n".join(batches)


def _add_rows(sota: Record, board: Board, known: dict[tuple[Any, ...], Record]) -> None:
    sota["metrics"].append(board["metric"])
    for row in board["rows"]:
        if row.get("doubtful"):  # this form ranks every row, and has no place for a mark
            continue
        source = row["sources"][0]
        name = row["model"] or source["title"] or source["paper"]
        identity = board["task"], dataset_of(board), source["paper"], *system_key(row["model"], source["paper"])
        while identity in known and board["metric"] in known[identity]["metrics"]:
            identity += ("again",)  # a second score of one system gets a row of its own
        if identity not in known:
            paper = (row["cites"], row["url"]) if row["cites"] else (source["title"] or source["paper"], source["url"])
            known[identity] = {"model_name": name, "paper_title": paper[0], "paper_url": paper[1] or "", "metrics": {}}
            known[identity]["code_links"] = []
            sota["rows"].append(known[identity])
        known[identity]["metrics"][board["metric"]] = row["score"]


def evaluation_tables(boards: list[Board]) -> list[Record]:
    """The form in which Papers with Code published its leaderboards. Its loader refuses any other key."""
    tasks: dict[str, dict[str, Record]] = {}
    known: dict[tuple[Any, ...], Record] = {}
    for board in boards:
        _add_rows(
            tasks.setdefault(board["task"], {}).setdefault(dataset_of(board), {"metrics": [], "rows": []}), board, known
        )
    return [
        {
            "task": task,
            "datasets": [{"dataset": dataset, "sota": sota, "subdatasets": []} for dataset, sota in datasets.items()],
            "subtasks": [],
        }
        for task, datasets in tasks.items()
    ]
