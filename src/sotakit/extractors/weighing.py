"""An LLM's results, weighed by the listing model: how likely each is to be listed, and under which names."""

from dataclasses import replace

import numpy as np

from sotakit.extractors.grounding import Grounder
from sotakit.listing.bundle import CLAIM_MODELS
from sotakit.listing.claim_features import spellings
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.stages import Forests, Ranking
from sotakit.names.catalogue import FIELDS
from sotakit.paper import Result

_LEAD = 0.05  # by which another spelling must beat the LLM's own


def weighed_claims(
    claimed: list[Result], ranking: Ranking, corpus: CorpusIndex, forests: Forests, grounder: Grounder
) -> list[Result]:
    """The same results with the LLM's names, and their `catalogue_names`. A share of votes scales the confidences."""
    found = spellings(claimed, ranking, corpus, forests)
    p_tuple, p_score, p_benchmark, p_names = (forests[model].predict(found.columns) for model in CLAIM_MODELS)
    merit = p_tuple + p_names + _LEAD * found.columns["is_as_claimed"]
    weighed = []
    for place, result in enumerate(claimed):
        best = int(np.where(found.result == place, merit, -1).argmax())
        triple = grounder.namer.spelled(found.triples[best])
        whole, number, names = (round(result.confidence * float(p[best]), 4) for p in (p_tuple, p_score, p_benchmark))
        result = replace(
            result, confidence=names, names_accuracy=round(float(p_names[best]), 4),
            catalogue_names=dict(zip(FIELDS, triple, strict=True)) if result.own else None,
        )  # fmt: skip
        if result.score is not None:
            result.confidence, result.score_confidence, result.names_confidence = whole, number, max(whole, names)
            result.usual_form = grounder.usual_form(result, triple)
        weighed.append(result)
    return weighed
