"""A number with the names that it may have, once the trees have weighed them."""

from dataclasses import dataclass

from sotakit.listing.link_features import Links
from sotakit.listing.mentions import NumberMention
from sotakit.listing.term_index import Floats
from sotakit.names.catalogue import Triple

HOPELESS = 0.03  # no decision takes a candidate whose probabilities are both below this


@dataclass(slots=True)
class Candidate:
    mention: NumberMention
    triple: Triple
    p_link: float  # the probability of these names, if the number is a result
    p_tuple: float  # the probability that a curator lists exactly this tuple, before calibration
    p_score: float  # the probability that a curator lists this number, under any names
    p_dataset: float = 0.0  # the probability of this name alone, if the number is a result
    p_metric: float = 0.0
    name_support: float = 0.0  # the expected share of right names, if the number is a result
    leads: bool = False  # in format 1: it is bold and its column's likeliest, in a table that marks no own row


def candidates_of(mentions: list[NumberMention], links: Links, p_tuple: Floats, p_score: Floats) -> list[Candidate]:
    p_link, *others = (links.columns[f"{name}_chance"].tolist() for name in ("link", "dataset", "metric", "names"))
    rows = zip(links.mention, links.triple, p_link, p_tuple.tolist(), p_score.tolist(), *others, strict=True)
    return [Candidate(mentions[mention], links.triples[triple], *rest) for mention, triple, *rest in rows]
