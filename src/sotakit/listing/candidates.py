"""A number with the names that it may have, once the trees have weighed them and the table has had its say."""

from dataclasses import dataclass

import numpy as np

from sotakit.listing.link_features import Links
from sotakit.listing.mentions import Site
from sotakit.listing.stated_names import StatedNames, qualified_metric, summary_metric
from sotakit.listing.term_index import Floats
from sotakit.names.catalogue import Triple

_GUESSED = 0.2  # a tuple below this chance yields to what its table says
_UNLIKELY_NAME, _STATED, _SURE_LINK, _UNEXPLAINED = 0.05, 0.4, 0.45, 0.15
HOPELESS = 0.03  # no decision takes a candidate whose chances are both below this


@dataclass(slots=True)
class Candidate:
    site: Site
    triple: Triple
    link: float  # the chance of these names, if the number is a result
    listed: float  # the chance that a curator lists exactly this tuple, before calibration
    number_listed: float  # the chance that a curator lists this number, under any names
    named: float = 0.0  # how sure its dataset and its metric both are, whatever a curator would call them
    leads: bool = False  # it is bold, and the likeliest of its column, in a table that marks no row as the paper's own


def _rename(candidate: Candidate, chances: list[float], best: list[tuple[str, float]], stated: StatedNames) -> None:
    """A guess yields to a field's likelier name, and then to what the table says."""
    site, (task, *names) = candidate.site, candidate.triple
    if candidate.listed < _GUESSED:
        for place, (name, chance) in enumerate(best):
            if chances[place] < min(_UNLIKELY_NAME, chance / 4):
                names[place], chances[place] = name, chance
        candidate.triple = stated(site, (task, names[0], names[1]))
    flags = stated.confirms(site, candidate.triple)
    candidate.named = min(max(chance, _STATED * is_stated) for chance, is_stated in zip(chances, flags, strict=True))
    if candidate.link > _SURE_LINK:
        candidate.named = max(candidate.named, candidate.link)
    if candidate.listed < _GUESSED:
        _heed_header(candidate, chances[0], stated, is_dataset_stated=flags[0])
    if stated.contradicts(site, candidate.triple):
        candidate.named *= _UNEXPLAINED


def _heed_header(candidate: Candidate, dataset_chance: float, stated: StatedNames, *, is_dataset_stated: bool) -> None:
    """The innermost header joins a guessed metric's name, or else casts doubt on it."""
    site, (task, dataset, guessed) = candidate.site, candidate.triple
    is_explained = stated.explains(site, candidate.triple)
    if candidate.listed < _UNLIKELY_NAME and (metric := summary_metric(site)):
        candidate.triple = task, dataset, metric
        candidate.named = _STATED if is_dataset_stated else _UNEXPLAINED * dataset_chance  # it may sum up several
    elif not is_explained and (metric := qualified_metric(site, guessed)):
        candidate.triple = task, dataset, metric
        candidate.named = max(dataset_chance, _STATED * is_dataset_stated)
    elif not is_explained or not stated.may_be_metric(guessed):
        candidate.named *= _UNEXPLAINED


def _mark_leads(candidates: list[Candidate], sites: list[Site]) -> None:
    marked = {site.scene for site in sites if site.line.is_own}
    best = {each.site.lane: each.site for each in sorted(candidates, key=lambda each: each.number_listed)}
    for candidate in candidates:
        site = candidate.site
        is_plain = site.scene not in marked and not site.line.cited
        candidate.leads = bool(site.cell and site.cell.bold) and is_plain and best[site.lane] is site


def candidates_of(
    links: Links, chances: tuple[Floats, Floats], best_names: list[list[tuple[str, float]]], stated: StatedNames
) -> list[Candidate]:
    """`chances` are those of each link's tuple and number; `best_names`, each site's likeliest dataset and metric."""
    by_field = np.transpose([links.columns["dataset_chance"], links.columns["metric_chance"]]).tolist()
    candidates = []
    rows = zip(links.site, links.triple, by_field, links.columns["link_chance"], *chances, strict=True)
    for site, triple, fields, link, listed, number_listed in rows:
        candidate = Candidate(
            stated.sites[site], links.triples[triple], float(link), float(listed), float(number_listed)
        )
        if max(candidate.listed, candidate.number_listed) >= HOPELESS:
            _rename(candidate, fields, [names[site] for names in best_names], stated)
        candidates.append(candidate)
    _mark_leads(candidates, stated.sites)
    return candidates
