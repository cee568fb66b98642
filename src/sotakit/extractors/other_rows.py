"""For `--all-rows`: the baselines and variants that share a column with a result, and so its benchmark."""

import re
from collections import defaultdict
from dataclasses import replace

from sotakit.catalogue.words import chunks, key, tidy
from sotakit.extractors.grounding import Grounder, result_id
from sotakit.extractors.likely import worth_showing
from sotakit.extractors.places import place_of
from sotakit.paper import Reference, Result
from sotakit.ranking.ownership import CITED, OURS, is_name_like
from sotakit.ranking.sites import Lane, Line, Site

_VARIANT = re.compile(r"(?i)(?:[-–−+] ?\w|w/o?\b|with(?:out)?\b|no\b|full model)")
_NOT_A_SYSTEM = re.compile(r"(?i)(?:Δ|∆|delta|gain|improv\w*|diff\w*|p-value|std|average|avg|mean)\b|Δ")


def _naming_cells(site: Site, result: Result) -> list[str]:
    """The row's labels that name the benchmark, as where one column holds several datasets."""
    leads = [lead for name in (result.dataset, result.metric) for lead in chunks(name)[:1] if len(lead) > 2]
    labels = [site.line.group, *site.line.labels[:-1]]
    return [label for label in labels if any(lead in key(label) for lead in leads)]


def _anchor(site: Site, anchors: list[tuple[Site, Result]]) -> tuple[Site, Result] | None:
    labels = {site.line.group, *site.line.labels}
    fitting = [(own, result) for own, result in anchors if labels.issuperset(_naming_cells(own, result))]
    if len({(r.dataset, r.metric) for _, r in fitting}) > 1:
        fitting = [
            pair
            for pair in fitting
            if (pair[0].line.segment, pair[0].line.group) == (site.line.segment, site.line.group)
        ]
    return max(fitting, key=lambda pair: pair[1].confidence, default=None)


def _system(line: Line, left_out: list[str], works: list[Reference]) -> str | None:
    labels = [label for label in line.labels if label not in left_out]
    worded = [label for label in labels if any(map(str.isalpha, tidy(label)))]
    # The other labels of a row are its group, its backbone or its settings.
    named = [label for label in worded if CITED.search(label)] or [
        label for label in worded if is_name_like(label.split()[0])
    ]
    if worded and _VARIANT.match(worded[0]):
        return worded[0]
    return " ".join(map(tidy, named[:1] or worded[:2])) or next((work.text[:60] for work in works), None)


def _owners(sites: list[Site]) -> dict[Line, bool]:
    """A row such as `+ dropout` belongs to whoever has the row above it."""
    owners: dict[Line, bool] = {}
    above = True
    for line in (site.line for site in sites):
        is_variant = bool(_VARIANT.match(line.label)) and above
        owners[line] = above = line.is_own or (not line.cited and (is_variant or bool(OURS.search(line.group))))
    return owners


def _other_rows(results: list[Result], grounder: Grounder) -> list[Result]:
    lanes: dict[Lane, list[Site]] = defaultdict(list)
    at: dict[tuple[int, str], Site] = {}
    for site in grounder.layout.chances:
        if site.cell:
            lanes[site.lane].append(site)
            at[site.cell.start, site.number.text] = site
    anchors: dict[Lane, list[tuple[Site, Result]]] = defaultdict(list)
    for result in results:
        if result.evidence and (found := at.get((result.evidence.start, str(result.score)))):
            anchors[found.lane].append((found, result))
    taken = {(result.evidence.start, result.score) for result in results if result.evidence}
    added: dict[str, Result] = {}
    for lane, listed in anchors.items():
        owners = _owners(lanes[lane])
        for site in lanes[lane]:
            evidence, anchor = grounder.on_its_page(place_of(site).evidence), _anchor(site, listed)
            if anchor is None or (evidence.start, site.number.text) in taken or _NOT_A_SYSTEM.match(site.line.label):
                continue
            result, works, score = anchor[1], grounder.cited_by(site), site.number.text
            model = _system(site.line, _naming_cells(*anchor), works)
            identity = result_id(
                grounder.places.paper.id, result.task, result.dataset, result.metric, f"{score} {model}"
            )
            row = replace(result, id=identity, score=score, model=model, own=owners[site.line], evidence=evidence)
            mentions = [span for span in result.mentions if span.label != "model"]
            added.setdefault(identity, replace(row.unrated(), beside=result.id, mentions=mentions, cites=works))
    return list(added.values())


def with_other_rows(results: list[Result], grounder: Grounder) -> list[Result]:
    """An unlikely result gives way to the row that says the same of its cell, since that knows whose the row is."""
    likely = [result for result in worth_showing(results) if result.own]
    others, ids = _other_rows(likely, grounder), {result.id for result in likely}
    said = {(row.evidence, row.task, row.dataset, row.metric) for row in others}
    return [
        r for r in results if r.id in ids or r.claimed or (r.evidence, r.task, r.dataset, r.metric) not in said
    ] + others
