"""What a float holds, and which of its captions belongs to which table."""

import re
from dataclasses import dataclass, field

from sotakit.paper import Table
from sotakit.readers.builder import MARK, Draft
from sotakit.readers.latex.vocabulary import COMPUTED

MOST_LABELS = 10  # that a float hands down to each of its tables
_CONTINUED = re.compile(r"\bcont(?:inued|inuation|\.|['’]?d)", re.IGNORECASE)
_SHORT = 60  # characters; a longer note is the content of a table that is all text


@dataclass(slots=True, eq=False)
class Caption:
    text: str
    labels: list[str]
    is_table: bool
    number: str | None = None  # a starred caption and a subcaption have none
    letter: str | None = None  # set for a subcaption, and empty for a starred one
    closed: bool = False  # it has found its table, or belongs to a picture
    used: bool = False


@dataclass(slots=True, eq=False)
class Grid:
    table: Table
    caption: Caption | None = None
    subcaption: Caption | None = None


@dataclass(slots=True)
class Float:
    items: list[Caption | Grid] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    first_picture: int | None = None  # how many items stand before it

    @property
    def captions(self) -> list[Caption]:
        return [item for item in self.items if isinstance(item, Caption)]

    @property
    def grids(self) -> list[Grid]:
        return [item for item in self.items if isinstance(item, Grid)]

    def _pairs(self, captions: list[Caption], grids: list[Grid]) -> list[tuple[Caption, Grid]]:
        """Captions stand all above or all below their tables, unless there is just one for each."""
        if len(captions) == len(grids) and self.first_picture is None:
            return list(zip(captions, grids, strict=True))
        wanted = {*captions, *grids}
        items = [item for item in self.items if item in wanted]
        if items and (isinstance(items[0], Grid) or (self.first_picture == 0 and isinstance(items[-1], Caption))):
            items.reverse()
        pairs = []
        current = captions[0] if len(captions) == 1 else None
        for item in items:
            if isinstance(item, Caption):
                current = item
            elif current:
                pairs.append((current, item))
        return pairs

    def pair(self, *, is_part: bool) -> None:
        """A part is a minipage or subfloat; a table that finds no numbered caption in it waits for the float's."""
        free = [caption for caption in self.captions if not caption.closed]
        grids = [grid for grid in self.grids if grid.caption is None]
        numbered = [caption for caption in free if caption.number]
        main = [caption for caption in numbered if caption.is_table] or numbered
        lesser = [caption for caption in free if caption.letter is not None]
        starred = [caption for caption in free if not caption.number and caption.letter is None]
        if not main or len(starred) == len(grids) > len(main):  # otherwise a starred caption is a note
            lesser = lesser or starred
        for caption, grid in self._pairs(lesser, [grid for grid in grids if grid.subcaption is None]):
            grid.subcaption, caption.used = caption, True
        for caption, grid in self._pairs(main, grids):
            grid.caption, caption.used = caption, True
        if is_part:
            for caption in free:
                caption.closed = bool(self.grids) or self.first_picture is not None or caption.letter is not None

    def absorb(self, part: "Float") -> None:
        part.pair(is_part=True)
        if part.first_picture is not None and self.first_picture is None:
            self.first_picture = len(self.items) + part.first_picture
        self.items += part.items
        self.notes += part.notes
        if not part.grids:
            self.labels += part.labels
        for grid in part.grids:
            grid.table.labels += part.labels[:MOST_LABELS]


def _name(table: Table) -> str:
    return f"table {table.number}" if table.number else f"the table “{MARK.sub('', table.caption)[:_SHORT]}”"


def _captioned(grid: Grid, found: Float) -> Table:
    table, caption, subcaption = grid.table, grid.caption, grid.subcaption
    captions = [part for part in (caption, subcaption) if part]
    table.caption = " ".join(part.text for part in captions).strip()
    table.labels += found.labels[:MOST_LABELS]
    table.labels += [label for part in reversed(captions) for label in part.labels[:MOST_LABELS]]
    if caption and caption.is_table and caption.number:
        table.number = caption.number + ((subcaption.letter or "") if subcaption else "")
    return table


def _continue(table: Table, earlier: list[Table]) -> None:
    """A table whose caption only says that it continues is the table before it, and is about the same."""
    says_so = len(table.caption) < _SHORT and _CONTINUED.search(table.caption)
    if earlier and (first := earlier[-1]).number and says_so and table.number in (None, first.number):
        table.number = first.number
        table.caption = first.caption if first.caption.endswith(table.caption) else f"{first.caption} {table.caption}"


def _name_labels(found: Float, draft: Draft) -> None:
    captions, grids = found.captions, found.grids
    numbers = [caption.number for caption in captions if caption.number]
    owners = {grid.subcaption: grid.caption.number for grid in grids if grid.caption}
    for caption in captions:
        number = caption.number or (owners.get(caption) or "".join(numbers[:1])) + (caption.letter or "")
        for label in caption.labels if number else ():
            draft.label_names.setdefault(label, number)
    for label in [*found.labels, *(label for grid in grids for label in grid.table.labels)] if numbers else ():
        draft.label_names.setdefault(label, numbers[0])


def place(found: Float, draft: Draft, earlier: list[Table]) -> None:
    """Adds a float's tables, spare captions and notes to the draft. `earlier` gains the tables."""
    if grids := found.grids:
        found.pair(is_part=False)
    _name_labels(found, draft)
    tables = [_captioned(grid, found) for grid in grids]
    for table in tables:
        _continue(table, earlier)
        if COMPUTED in "".join([cell.text for cell in table.cells]):
            draft.warn(f"{_name(table)} has numbers that LaTeX computes; each is shown as {COMPUTED}")
    draft.blocks += tables
    earlier += tables
    for caption in (caption for caption in found.captions if not caption.used):
        if caption.is_table and caption.number and (not tables or found.first_picture is not None):
            table = Table(caption.text, [], labels=caption.labels + found.labels[:MOST_LABELS], number=caption.number)
            draft.blocks.append(table)
            if found.first_picture is not None:
                draft.warn(f"{_name(table)} could not be read: it is an image")
            elif sum(map(len, found.notes)) < _SHORT:
                draft.warn(f"{_name(table)} could not be read: it is a drawing, or its rows are missing")
        else:
            draft.blocks.append(caption.text)
    draft.blocks += found.notes
