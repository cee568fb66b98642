"""How well a paper backs a result. Curators leave out true results, so this is not the chance that they list it."""

import re
from collections import defaultdict

from sotakit.catalogue import Triple
from sotakit.catalogue.words import key
from sotakit.ranking.candidates import Candidate
from sotakit.ranking.sites import Line, Site
from sotakit.ranking.stages import Ranking

_MOST_CITATIONS = 3  # with more, many systems are stacked in one cell
_ONE_EXAMPLE = re.compile(r"(?i)(?:visual|qualitative) (?:comparison|result)")  # its scores are for one picture
_LEADING_ROW, _UNMARKED_TABLE = 0.8, 2.5
_RIVAL_LEAD = 1.3
_EARLIER_WORK = re.compile(
    r"(?:previous|prev|prior (?:work|best|art)|sota|state.of.the.art|published|human|random|chance)\b"
)
_RERUN = re.compile(r"(?i)\b(?:our |re-?)(?:re-?)?(?:impl|run\b)|\b(?:our )?reproduc(?:ed|tion)")  # another's system
_LEAST = 0.01


def _in_row(candidate: Candidate) -> tuple[Line, str, str]:
    return candidate.site.line, key(candidate.triple[1]), key(candidate.triple[2])


class Backing:
    def __init__(self, ranking: Ranking) -> None:
        self._with_own_line = {site.scene for site in ranking.sites if site.line.is_own}
        self._in_cells: dict[tuple[Triple, str], list[Candidate]] = defaultdict(list)
        self._best_link: dict[tuple[Line, str, str], float] = defaultdict(float)
        for candidate in ranking.candidates:
            self._best_link[_in_row(candidate)] = max(self._best_link[_in_row(candidate)], candidate.link)
            if candidate.site.cell and not candidate.site.line.is_someone_elses:
                self._in_cells[candidate.triple, candidate.site.number.text].append(candidate)

    def _own_row(self, candidate: Candidate) -> float:
        site = candidate.site
        if len(site.line.citations) > _MOST_CITATIONS or _ONE_EXAMPLE.match(site.scene.caption):
            return 0
        if site.cell and _RERUN.search(site.line.label):
            return 0
        if site.line.is_own:
            return 1
        if site.cell and _EARLIER_WORK.match(site.line.label.lower().removeprefix("best ")):
            return 0
        if site.scene in self._with_own_line:
            return candidate.number_listed
        return max(min(1, _UNMARKED_TABLE * candidate.number_listed), _LEADING_ROW * candidate.leads)

    def _own_column(self, candidate: Candidate) -> float:
        """Low where the same names fit another number of the row far better."""
        return min(1, _RIVAL_LEAD * candidate.link / (self._best_link[_in_row(candidate)] + 1e-9)) ** 2

    def _support(self, candidate: Candidate) -> float:
        return round(candidate.named * self._own_row(candidate) * self._own_column(candidate), 2)

    def best_place(self, candidate: Candidate) -> tuple[float, Site]:
        """A result may stand in several tables. Its evidence is the cell that backs it best."""
        repeats = self._in_cells[candidate.triple, candidate.site.number.text]
        rated = [(self._support(each), each.site) for each in (candidate, *repeats)]
        support, site = max(rated, key=lambda pair: pair[0])
        return max(support, _LEAST), site
