"""The fallback: entries by their numbering, else their indent, else the space above them, else their words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sotakit.taggers.references import lines as cues
from sotakit.taggers.references.features import Layout
from sotakit.taggers.references.lines import Line

Flags = NDArray[np.bool_]
RULES = ("numbering", "indent", "spacing", "wording")
_INDENT, _SPACE, _SHORT, _EXACT = 0.4, 0.2, 4, 0.15  # ems


def _by_wording(layout: Layout) -> Flags:
    opens = layout.matching(cues.SURNAME_FIRST.match) + layout.matching(cues.AUTHOR_LIST.match) > 0
    after_stop, after_short = np.roll(layout.having(r"[.)\d]$"), 1) > 0, np.roll(layout.slack > _SHORT, 1)
    starts: Flags = (opens & after_stop) | (after_short & (opens | after_stop))
    return starts


def _choose(layout: Layout) -> tuple[str, Flags]:
    count, worded = len(layout.texts), _by_wording(layout)
    if layout.counts_on[:3].any() and layout.counts_on.sum() >= max(2, count / 12):
        return "numbering", layout.counts_on > 0
    is_indented = layout.indent > _INDENT
    if is_indented.sum() >= max(1, count / 8):
        is_hanging = (worded & ~is_indented).sum() >= (worded & is_indented).sum()
        return "indent", ~is_indented if is_hanging else is_indented
    is_spaced = layout.extra_space > _SPACE
    if is_spaced.sum() >= max(1, count / 8):
        return "spacing", np.where(layout.same_column, is_spaced, worded)
    return "wording", worded


def sure_starts(lines: Sequence[Line]) -> Flags:
    """In a list with an exact hanging indent, the flush lines after one that ends early, with a stop or an address."""
    layout = Layout(lines)
    is_flush = layout.indent < _EXACT
    hanging = layout.indent[~is_flush]
    if len(hanging) < max(2, len(lines) / 8) or hanging.min() < _INDENT or np.ptp(hanging) > _EXACT:
        return np.zeros(len(lines), bool)
    has_ended = (layout.having(r"\.$|https?:\S+$") > 0) & (layout.slack > 1)
    shows_indent = np.isin(layout.columns, layout.columns[~is_flush])
    starts: Flags = is_flush & shows_indent & np.roll(has_ended, 1) & layout.same_column
    return starts


def by_rules(lines: Sequence[Line]) -> tuple[str, Flags]:
    """The rule that applied, and which lines start an entry."""
    rule, starts = _choose(Layout(lines))
    starts[0] = True
    return rule, starts
