"""The rules by which a bundle of format 1 renames its candidates. Its later trees were fitted on their outcome.

Later bundles learn names from the table labels instead.
"""

from sotakit.listing.candidates import HOPELESS, Candidate
from sotakit.listing.mentions import NumberMention
from sotakit.listing.stated_names import StatedNames, qualified_metric, summary_metric

_GUESSED = 0.2  # a tuple below this probability yields to what its table says
_UNLIKELY_NAME, _STATED, _SURE_LINK, _UNEXPLAINED = 0.05, 0.4, 0.45, 0.15


def _rename(
    candidate: Candidate, probabilities: list[float], best: list[tuple[str, float]], stated: StatedNames
) -> None:
    """A guess yields to a field's likelier name, and then to what the table says."""
    mention, (task, *names) = candidate.mention, candidate.triple
    if candidate.p_tuple < _GUESSED:
        for place, (name, probability) in enumerate(best):
            if probabilities[place] < min(_UNLIKELY_NAME, probability / 4):
                names[place], probabilities[place] = name, probability
        candidate.triple = stated(mention, (task, names[0], names[1]))
    flags = stated.confirms(mention, candidate.triple)
    candidate.name_support = min(
        max(probability, _STATED) if is_stated else probability
        for probability, is_stated in zip(probabilities, flags, strict=True)
    )
    if candidate.p_link > _SURE_LINK:
        candidate.name_support = max(candidate.name_support, candidate.p_link)
    if candidate.p_tuple < _GUESSED:
        _heed_header(candidate, probabilities[0], stated, is_dataset_stated=flags[0])
    if stated.contradicts(mention, candidate.triple):
        candidate.name_support *= _UNEXPLAINED


def _heed_header(candidate: Candidate, p_dataset: float, stated: StatedNames, *, is_dataset_stated: bool) -> None:
    """The innermost header joins a guessed metric's name, or else casts doubt on it."""
    mention, (task, dataset, guessed) = candidate.mention, candidate.triple
    is_explained = stated.explains(mention, candidate.triple)
    if candidate.p_tuple < _UNLIKELY_NAME and (metric := summary_metric(mention)):
        candidate.triple = task, dataset, metric
        candidate.name_support = _STATED if is_dataset_stated else _UNEXPLAINED * p_dataset  # it may sum up several
    elif not is_explained and (metric := qualified_metric(mention, guessed)):
        candidate.triple = task, dataset, metric
        candidate.name_support = max(p_dataset, _STATED) if is_dataset_stated else p_dataset
    elif not is_explained or not stated.may_be_metric(guessed):
        candidate.name_support *= _UNEXPLAINED


def _mark_leads(candidates: list[Candidate], mentions: list[NumberMention]) -> None:
    marked = {mention.context for mention in mentions if mention.row.is_own}
    best = {each.mention.column: each.mention for each in sorted(candidates, key=lambda each: each.p_score)}
    for candidate in candidates:
        mention = candidate.mention
        is_plain = mention.context not in marked and not mention.row.cited
        candidate.leads = bool(mention.cell and mention.cell.bold) and is_plain and best[mention.column] is mention


def apply_rules(candidates: list[Candidate], best_names: list[list[tuple[str, float]]], stated: StatedNames) -> None:
    """`best_names` holds each mention's likeliest dataset, and its likeliest metric."""
    best = dict(zip(stated.mentions, zip(*best_names, strict=True), strict=True))
    for candidate in candidates:
        if max(candidate.p_tuple, candidate.p_score) >= HOPELESS:
            _rename(candidate, [candidate.p_dataset, candidate.p_metric], list(best[candidate.mention]), stated)
    _mark_leads(candidates, stated.mentions)
