"""The features of each line. A bundle names those that it uses, so more may be added; none may change its meaning."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sotakit.taggers.references import lines as cues
from sotakit.taggers.references.lines import Line

Column = NDArray[np.float64]
_EARLY = 70  # characters
_LONGEST_TEXT = 400


def _previous(values: Column) -> Column:
    return np.concatenate([[0], values[:-1]])


def _next(values: Column) -> Column:
    return np.concatenate([values[1:], [0]])


def _step(values: Column) -> Column:
    return np.diff(values, prepend=values[0])


def _by_group(values: Column, groups: Column, summary: Callable[[Column], float]) -> Column:
    """`groups` never falls."""
    parts = np.split(values, np.flatnonzero(np.diff(groups)) + 1)
    return np.concatenate([np.full(len(part), summary(part)) for part in parts])


class Layout:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.texts = [line.text.strip()[:_LONGEST_TEXT] for line in lines]
        table = np.array([(ln.page, ln.x0, ln.x1, ln.top, ln.bottom, ln.size or ln.bottom - ln.top) for ln in lines])
        page, self.x0, self.x1, self.top, self.bottom, self.size = table.astype(float).T
        self.follows = np.arange(len(lines)) > 0
        self.same_page = self.follows & (_step(page) == 0)
        self.pages = np.cumsum(~self.same_page).astype(float)
        self.em = float(np.median(self.size)) or 10
        self.same_column = self.same_page & (_step(self.top) > -2 * self.em)
        self.columns = np.cumsum(~self.same_column).astype(float)
        self.lengths = np.array([len(line.text) for line in lines], float)

    def matching(self, search: Callable[[str], object]) -> Column:
        return np.array([bool(search(text)) for text in self.texts], float)

    def having(self, pattern: str) -> Column:
        return self.matching(re.compile(pattern).search)

    @cached_property
    def indent(self) -> Column:
        """In ems, from the left edge of the line's column."""
        return np.asarray((self.x0 - _by_group(self.x0, self.columns, np.min)) / self.em)

    @cached_property
    def slack(self) -> Column:
        """The ems left free at the line's end."""
        ends = self.x1 - _by_group(self.x0, self.columns, np.min)
        return np.asarray((np.quantile(ends, 0.9) - ends) / self.em)

    @cached_property
    def extra_space(self) -> Column:
        """The ems above the line, beyond the list's tightest usual spacing."""
        steps = _step(self.top)
        usual = steps[self.same_column & (steps > 0.5 * self.em)]
        return np.asarray(self.same_column * (steps - (np.quantile(usual, 0.15) if len(usual) else 0)) / self.em)

    @cached_property
    def counts_on(self) -> Column:
        """Whether the line opens with the number after that of an earlier line."""
        found, expected = np.zeros(len(self.texts)), {1}
        for place, text in enumerate(self.texts):
            if (match := cues.LOOSELY_NUMBERED.match(text)) and match[1] and (int(match[1]) in expected or not place):
                found[place], expected = 1, {1, int(match[1]) + 1, int(match[1]) + 2}
        return found


def _capitals(text: str) -> float:
    return sum(map(str.isupper, text)) / (sum(map(str.isalpha, text)) or 1)


def _next_word_fits(page: Layout) -> Column:
    words = np.array([len(text.partition(" ")[0]) + 1 for text in page.texts])
    per_character = np.median((page.x1 - page.x0) / np.maximum(page.lengths, 1)) / page.em
    return np.asarray(page.follows * (_previous(page.slack) - words * per_character))


def _in_alphabet(page: Layout) -> Column:
    """How well the line's first letters fit between those of the likely entries around it."""
    keys = [text[:3].lower() for text in page.texts]
    likely = np.flatnonzero(page.matching(cues.AUTHOR_LIST.match) + page.matching(cues.SURNAME_FIRST.match))
    found = np.zeros(len(keys))
    if sum(keys[a] <= keys[b] for a, b in pairwise(likely)) >= 0.6 * len(likely):
        for place, key in enumerate(keys):
            low, high = likely.searchsorted(place), likely.searchsorted(place, "right")
            before, after = likely[max(low - 3, 0) : low], likely[high : high + 3]
            fits = [keys[other] <= key for other in before] + [key <= keys[other] for other in after]
            found[place] = 2 * np.mean(fits) - 1 if fits else 0
    return found


Feature = Callable[[Layout], object]

# Written from the descriptions of bibr's geometry line tagger.
PUBLISHED: dict[str, Feature] = {
    "x0_rel_page": lambda p: p.x0 - _by_group(p.x0, p.pages, np.min),
    "dx_prev": lambda p: _step(p.x0),
    "indent_delta_prev": lambda p: _step(p.x0) * p.same_page,
    "indent_delta_next": lambda p: -_next(_step(p.x0) * p.same_page),
    "dy_gap": lambda p: (p.top - _previous(p.bottom)) * p.same_page,
    "dy_from_prev": lambda p: _step(p.top) * p.same_page,
    "dy_to_next": lambda p: _next(_step(p.top) * p.same_page),
    "same_page_prev": lambda p: p.same_page,
    "same_page_next": lambda p: _next(p.same_page * 1.0),
    "is_first": lambda p: ~p.follows,
    "font_size": lambda p: p.size,
    "dfont": lambda p: _step(p.size),
    "len_chars": lambda p: p.lengths,
    "prev_len_chars": lambda p: _previous(p.lengths),
    "next_len_chars": lambda p: _next(p.lengths),
    "caps_ratio": lambda p: list(map(_capitals, p.texts)),
    "starts_numbered": lambda p: p.matching(cues.NUMBERED.match),
    "looks_numbered_start": lambda p: p.matching(cues.LOOSELY_NUMBERED.match),
    "starts_author_date": lambda p: p.matching(cues.SURNAME_FIRST.match),
    "looks_author_year_start": lambda p: p.matching(cues.AUTHOR_LIST.match),
    "starts_year": lambda p: p.having(r"^\(?(?:1[89]|20)\d\d(?!\d)"),
    "contains_year": lambda p: p.matching(cues.YEAR.search),
    "early_year_paren": lambda p: p.having(rf"^.{{0,{_EARLY}}}[(\[](?:1[89]|20)\d\d"),
    "prev_ends_period": lambda p: _previous(p.having(r"\.$")),
    "prev_ends_year": lambda p: _previous(p.having(r"(?:1[89]|20)\d\d[a-z]?[).,]{0,2}$")),
    "prev_ends_doi": lambda p: _previous(p.having(cues.DOI.pattern + "$")),
    "looks_doi_continuation": lambda p: p.matching(cues.DOI.search),
    "prev_looks_reference_header": lambda p: _previous(p.matching(cues.is_heading)),
    "next_looks_reference_header": lambda p: _next(p.matching(cues.is_heading)),
}
FEATURES: dict[str, Feature] = PUBLISHED | {
    "same_column_prev": lambda p: p.same_column,
    "column_indent": lambda p: p.indent,
    "column_indent_range": lambda p: _by_group(p.indent, p.columns, np.median),
    "indented_share": lambda p: np.full(len(p.texts), np.mean(p.indent > 0.4)),
    "extra_space": lambda p: 5 * p.extra_space,
    "spaced_share": lambda p: np.full(len(p.texts), np.mean(p.extra_space > 0.15)),
    "slack": lambda p: p.slack,
    "prev_slack": lambda p: _previous(p.slack),
    "next_word_fits_prev": _next_word_fits,
    "prev_relative_length": lambda p: _previous(p.lengths / (np.quantile(p.lengths, 0.8) or 1)),
    "counts_on": lambda p: p.counts_on,
    "numbered_share": lambda p: np.full(len(p.texts), p.counts_on.mean()),
    "in_alphabet": _in_alphabet,
    "starts_lower": lambda p: p.matching(lambda text: text[:1].islower()),
    "starts_digit": lambda p: p.having(r"^\d"),
    "starts_initial": lambda p: p.having(r"^[A-Z]\.[ -]?[A-Z]"),
    "starts_ditto": lambda p: p.having(r"(?i)^(?:[-–—_•]|d(?:er|ie)s\.|idem\b|id\.)"),
    "starts_link": lambda p: p.having(r"(?i)^[<(\[]?(?:https?:|www\.|doi\b|url\b|available|retrieved|online)"),
    "starts_venue": lambda p: p.having(
        r"^(?:In[: ]|Proc|Journal|Zeitschrift|arXiv|Ass?oc|IEEE|Springer|[Vv]ol|S\. \d)"
    ),
    "starts_place": lambda p: p.having(r"^[A-Z][\w./ ]{2,25}(?:, [A-Z]{2})?: [A-Z]"),
    "early_year": lambda p: p.matching(lambda text: cues.YEAR.search(text, 3, _EARLY)),
    "prev_ends_open": lambda p: _previous(p.having(r"(?:[-–,;:/&(]|\b[a-z]{1,3}|\bIn|\b[A-Z]\.)$")),
    "prev_ends_pages": lambda p: _previous(p.having(r"\d ?[-–] ?\d+\.?$")),
    "prev_ends_link": lambda p: _previous(p.having(r"(?:https?:|www\.)\S+$")),
}


def matrix(lines: Sequence[Line], names: Sequence[str]) -> NDArray[np.float32]:
    layout = Layout(lines)
    return np.array([FEATURES[name](layout) for name in names], np.float32).T.copy()
