"""Where a reviewer's number stands in the paper. It must stand there too, and is copied from it."""

from collections.abc import Iterator
from dataclasses import replace

from sotakit.paper import Evidence, Paper, find_numbers
from sotakit.paper.numbers import cell_values, first_value
from sotakit.paper.sentences import Sentences
from sotakit.runs.decisions import Where
from sotakit.tables.results import on_its_page


class Misfit(Exception):
    """Why a decision does not fit a copy of its paper."""


class NotPrinted(Misfit):
    """The decision's score is not where it says."""


def places_of(paper: Paper, score: str) -> Iterator[tuple[str, Evidence]]:
    """Each cell and then each sentence that prints the number, with the number as it is printed there."""
    if (wanted := first_value(score)) is None:
        return
    places = [
        Evidence(cell.start, cell.end, cell.text, index, cell.row, cell.col)
        for index, table in enumerate(paper.tables)
        for cell in table.cells
    ]
    places += [Evidence(start, end, paper.text[start:end]) for start, end in Sentences(paper).bounds]
    for place in places:
        for number in find_numbers(place.text, cell=place.table is not None):
            if number.value == wanted.value and wanted.unit in (number.unit, ""):
                values = [value.text for value in cell_values(place.text)] if place.table is not None else []
                part = values.index(number.text) if number.text in values else 0
                yield number.text, on_its_page(paper, replace(place, part=part or None))
                break


def _is_at(place: Evidence, where: Where | Evidence) -> bool:
    if where.table is not None:
        return (place.table, place.row, place.col) == (where.table, where.row, where.col)
    return place.table is None and where.start is not None and place.start <= where.start < place.end


def located(
    paper: Paper, score: str, where: Where | None, usual: Evidence | None, *, is_same_source: bool
) -> tuple[str, Evidence]:
    """`where` may be from another parse or version. Then its text finds it, if only one place is left."""
    found = list(places_of(paper, score))
    if not found:
        raise NotPrinted(f"the score {score} does not stand in the paper")
    if where is None or (where.table is None and where.start is None):
        return next((each for each in found if usual and _is_at(each[1], usual)), found[0])
    alike = [each for each in found if (each[1].table is None) == (where.table is None)]
    worded = [each for each in alike if where.text in (None, each[1].text)]
    choices = [[each for each in worded if _is_at(each[1], where)]]
    if where.text is not None:
        near = [each for each in worded if where.table is not None and each[1].row == where.row]
        choices += [[each for each in near if each[1].col == where.col], worded]
    if is_same_source:
        choices += [[each for each in alike if usual and _is_at(each[1], usual)], alike]
    if only := next((choice[0] for choice in choices if len(choice) == 1), None):
        return only
    raise NotPrinted(f"the score {score} does not stand at its evidence")
