"""Finds the captions of tables and figures, and takes them out of the page's text."""

import re
from dataclasses import dataclass
from itertools import pairwise

from sotakit.readers.pdf.columns import side_of
from sotakit.readers.pdf.page import Page, Run, joined, rows_of

NUMBER = r"[A-Z]?\.?\d{1,3}(?:\.\d{1,2})?|[IVXL]{1,6}\b"
_LABEL = re.compile(
    rf"(?:(?P<table>T ?(?:ABLE|able|ab\.|abelle))|F ?(?:IGURE|igure|ig\.|IG\.)|Abb(?:ildung|\.)) ?(?P<number>{NUMBER})"
    r"(?P<rest> ?[:|.–—](?!\d)| ?$| (?=[A-Z]|\(?[Cc]ont))"
)
PART = re.compile(r"\(?(?P<number>[a-h])\)(?: |$)")
_LEADING = 1.42  # ems between baselines, at most, within a caption
_MOST_LINES = 20


@dataclass(slots=True, eq=False)
class Caption:
    number: str
    is_table: bool
    lines: list[Run]
    label: str  # "Table 2:"

    @property
    def extent(self) -> tuple[float, float, float, float]:
        lines = self.lines
        return min(line.x0 for line in lines), lines[0].top, max(line.x1 for line in lines), lines[-1].bottom


def _is_ruled_off(page: Page, upper: Run, lower: Run) -> bool:
    middle, width = lower.centre, 0.5 * (lower.x1 - lower.x0)
    return any(
        upper.baseline < rule.at < lower.baseline and rule.start < middle < rule.end and rule.end - rule.start > width
        for rule in page.horizontal
    )


def _ends_a_sentence(page: Page, run: Run) -> bool:
    """As in `… is shown in / Table 2. The …`."""
    for other in page.runs:
        is_above = 0.5 * run.size < run.baseline - other.baseline < _LEADING * run.size
        is_open = any(word.text.isalpha() and word.text.islower() for word in other.words[-3:])
        if is_above and is_open and other.overlap(run.x0, run.x1) > 0 and abs(other.size - run.size) < 0.3:
            return not _is_ruled_off(page, other, run)
    return False


def _starts_a_block(page: Page, run: Run) -> bool:
    """Whether it is a line of other text that stands beside the caption."""
    return any(
        abs(other.x0 - run.x0) < 0.5 and 0.5 * run.size < abs(other.baseline - run.baseline) < _LEADING * run.size
        for other in page.runs
        if len(other.words) > 2
    )


def _first_line(page: Page, run: Run, starts: list[Run]) -> list[Run]:
    """A justified line may have fallen apart at a wide space."""
    line = [run]
    for other in sorted(page.runs, key=lambda other: other.x0):
        if other.x0 > run.x0 and abs(other.baseline - run.baseline) < 0.3 * run.size:
            is_beyond = side_of(line[-1], page) == 0 and side_of(other, page) == 1 and other.x0 < (page.gutter or 0) + 9
            is_beyond = is_beyond or (len(run.words) > 2 and _starts_a_block(page, other))
            if other in starts or is_beyond or other.x0 - line[-1].x1 > (2.2 if len(run.words) > 2 else 4) * run.size:
                break
            line.append(other)
    return line


def _caption_runs(page: Page, run: Run, starts: list[Run]) -> list[list[Run]]:
    rows = [_first_line(page, run, starts)]
    x0, x1, is_bare = run.x0, rows[0][-1].x1, len(joined(rows[0]).words) < 4
    is_bare = is_bare and not re.search(r"[a-z]\.$", rows[0][-1].text)
    below = (o for o in page.runs if 0.5 * run.size < o.baseline - run.baseline < 1.5 * _MOST_LINES * run.size)
    for wide_row in rows_of(below):
        row = [other for other in wide_row if other.overlap(x0, x1) > 0]
        if not row:
            continue
        last, line = joined(rows[-1]), joined(row)
        is_first = is_bare and len(rows) == 1  # a bare TABLE II has its words on the next line
        is_near = line.baseline - last.baseline < (1.9 if is_first else _LEADING) * run.size
        is_whole = all(b.x0 - a.x1 < 1.6 * run.size for a, b in pairwise(row))
        is_alike = 0.75 * last.size < line.size < 1.3 * last.size and (is_first or line.x1 - line.x0 < x1 - x0 + 30)
        was_last = not is_first and last.x1 - last.x0 < 0.8 * (x1 - x0)
        is_astray = line.x0 - x0 > run.size and abs(line.centre - (x0 + x1) / 2) > run.size
        is_hanging = any(abs(word.x0 - line.x0) < 1 for word in rows[0][0].words[:4] + [r.words[0] for r in rows[0]])
        was_last = was_last or (not is_first and last.text.endswith(".") and is_astray and not is_hanging)
        was_last = was_last or bool(PART.match(line.text) and abs(line.x0 - x0) > 1 and not is_hanging)
        if was_last or row[0] in starts or not (is_near and is_whole and is_alike) or _is_ruled_off(page, last, line):
            break
        rows.append(row)
        x0, x1 = min(x0, line.x0), max(x1, line.x1)
    return rows


def take_captions(page: Page) -> list[Caption]:
    labels = {run: match for run in page.runs if not run.is_drawn and (match := _LABEL.match(run.text))}
    starts = [run for run, label in labels.items() if ":" in label["rest"] or not _ends_a_sentence(page, run)]
    captions = []
    for run in starts:
        rows, label = _caption_runs(page, run, starts), labels[run]
        captions.append(Caption(label["number"], bool(label["table"]), list(map(joined, rows)), label[0]))
        page.remove(part for row in rows for part in row)
    return captions


def part_captions(page: Page) -> dict[Caption, list[Run]]:
    """What may be the captions (a), (b) and so on of a table's parts, each with the runs that it is made of."""
    labels = {run: match for run in page.runs if not run.is_drawn and (match := PART.match(run.text))}
    found = {}
    for run, label in labels.items():
        rows = _caption_runs(page, run, list(labels))
        found[Caption(label["number"], True, list(map(joined, rows)), label[0])] = [run for row in rows for run in row]
    return found
