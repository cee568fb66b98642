"""Whether a bundle was trained on a paper. A bundle holds no ids, so the paper's words must tell."""

from collections.abc import Iterable

import numpy as np

from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.term_index import hashed
from sotakit.listing.terms import topic_terms
from sotakit.names.catalogue import Triple

# Of a training paper's key terms, the paper itself has 0.91, its TEI mostly over 0.45, and another paper under 0.3.
_SAME_PAPER = 0.4


def is_training_paper(analysis: ListingAnalysis, gold: Iterable[Triple], corpus: CorpusIndex) -> bool:
    """Only a paper with results can be recognised. A close relative on the same dataset may be taken for one."""
    topics = corpus.indexes.topics
    shares = topics.score(hashed(topic_terms(analysis))) / (
        np.bincount(topics.rows, topics.weights, topics.row_count) + 1
    )
    datasets = {dataset.strip().lower() for _, dataset, _ in gold}
    return any(
        corpus.catalogue.benchmarks[benchmark].dataset.lower() in datasets
        for paper in np.flatnonzero(shares >= _SAME_PAPER).tolist()
        for benchmark in corpus.indexes.listed.rows_of(paper).tolist()
    )
