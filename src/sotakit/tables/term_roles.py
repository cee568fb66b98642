"""Which of a paper's names are its datasets, its metrics and its own system."""

import re

from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.examples import Examples, Stage, prefixed
from sotakit.tables.lines import Features, Stretch
from sotakit.tables.terms import Term
from sotakit.tables.words import folded

OURS = re.compile(r"\b(?:ours?|proposed|this (?:work|paper|study))\b", re.IGNORECASE)
ROLES = ("dataset", "metric", "own")

_SECTIONS = {
    "experiments": re.compile(r"(?i)experiment|evaluat|result|benchmark|empirical|performance"),
    "data": re.compile(r"(?i)data|benchmark|set-?up|setting|metric|protocol"),
    "related": re.compile(r"(?i)related|background|prior work"),
    "closing": re.compile(r"(?i)conclu|summary"),
}
_SURVEY = re.compile(r"(?i)\b(?:survey|review|overview|tutorial|position)\b")
_KEPT = 12
_LEAST = 0.02


def _sections(analysis: PaperAnalysis, title: re.Pattern[str]) -> list[Stretch]:
    found: list[Stretch] = []
    for section in analysis.paper.sections:
        if title.search(section.title) and not (found and section.start < found[-1][1]):
            found.append((section.start, section.end))
    return found


def _zone_counts(analysis: PaperAnalysis) -> dict[Term, Features]:
    paper = analysis.paper
    zones = {name: _sections(analysis, title) for name, title in _SECTIONS.items()} | {
        "title": [(0, len(paper.title))],
        "abstract": [analysis.front],
        "captions": [table.caption for table in analysis.tables],
        "references": [sentence for table in analysis.tables for sentence in table.sentences],
        "headings": [(section.start, section.start + len(section.title)) for section in paper.sections],
    }
    features = [f"in_{zone}" for zone in zones]
    counts = {term: dict.fromkeys(features, 0.0) for term in analysis.terms.values()}
    for feature, stretches in zip(features, zones.values(), strict=True):
        for stretch in stretches:
            for _, term in analysis.terms_in(stretch):
                counts[term][feature] += 1
    return counts


def worth_judging(analysis: PaperAnalysis) -> dict[Term, Features]:
    """A name that stands once, far from the tables and the set-up, is of no use."""
    return {
        term: counts
        for term, counts in _zone_counts(analysis).items()
        if len(term.starts) > 2
        or term.key in analysis.in_headers
        or counts["in_abstract"] + counts["in_captions"] + counts["in_references"]
        or (term.whole and counts["in_data"])
    }


def _paper_features(analysis: PaperAnalysis) -> Features:
    headers = [header for table in analysis.tables for header in table.layout.headers]
    return analysis.lexicon.models["abstract"].features([analysis.cues], "abstract")[0] | {
        "paper_tables": len(analysis.tables),
        "paper_ours": sum(bool(OURS.search(header.name)) for header in headers),
        "paper_is_survey": bool(_SURVEY.search(analysis.paper.title)),
    }


def _other_form_features(analysis: PaperAnalysis, form: str) -> Features:
    known, term = analysis.name_features(form), analysis.terms.get(folded(form))
    found = {name: known[name] for name in ("name_dataset", "name_metric", "name_system", "seen_metric", "known")}
    found["common_metric"] = known["seen_common_metric"]
    found["in_title"] = term.count_in(0, len(analysis.paper.title)) if term else 0
    return prefixed("long", found)


def _examples(analysis: PaperAnalysis) -> Examples[Term]:
    examples: Examples[Term] = Examples()
    analysis.features = _paper_features(analysis)
    analysis.read_captions()
    judged = worth_judging(analysis)
    analysis.learn_names([name for term in judged for name in (term.text, term.other_form)])
    contexts = analysis.lexicon.models["context"].features([term.cues for term in judged], "context")
    most = max((len(term.starts) for term in judged if term.capitalised), default=1)
    lead = folded(analysis.paper.title.partition(":")[0])
    marked = {folded(OURS.sub("", h.name)) for t in analysis.tables for h in t.layout.headers if OURS.search(h.name)}
    of_other_forms = {form: _other_form_features(analysis, form) for form in {term.other_form for term in judged}}
    beside_ours = " ".join(marked)
    for (term, counts), context in zip(judged.items(), contexts, strict=True):
        count, places = len(term.starts), analysis.in_headers.get(term.key, [])
        term.features = counts | context
        term.features |= {
            "mentions": count,
            "mentions_share": count / most,
            "first_mention": term.starts[0] / len(analysis.paper.text),
            "whole_share": term.whole / count,
            "capitalised_share": term.capitalised / count,
            "cited_share": term.cited / count,
            "cited": term.cited,
            "in_tables": len({table for table, _ in places}) / len(analysis.tables),
            "above": sum(side == "above" for _, side in places),
            "beside": sum(side != "above" for _, side in places),
            "leads_title": term.key == lead,
            "beside_ours": (term.key in marked) + (term.key in beside_ours),
            "has_other_form": bool(term.other_form),
            "parts_in_headers": analysis.parts_in_headers[term.key],
            **analysis.phrases.get(term.key, {}),
        }
        long = of_other_forms[term.other_form]
        examples.add(term, term.features, analysis.name_features(term.text), long, analysis.features)
    return examples


def _apply(analysis: PaperAnalysis, terms: list[Term], probabilities: list[Features]) -> None:
    for term, roles in zip(terms, probabilities, strict=True):
        term.roles = roles
    for role in ROLES:
        ranked = sorted((term for term in terms if term.roles[role] > _LEAST), key=lambda term: -term.roles[role])
        analysis.likeliest[role] = ranked[:_KEPT]
        analysis.features[f"paper_best_{role}"] = ranked[0].roles[role] if ranked else 0
        analysis.features[f"paper_sum_{role}"] = sum(term.roles[role] for term in ranked)


TERMS = Stage("terms", ROLES, _examples, _apply)
