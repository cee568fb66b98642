from collections import Counter
from types import SimpleNamespace

import pytest

from sotakit.extractors.naming import Namer
from sotakit.extractors.prompted.hints import by_leaderboard, hinted
from sotakit.names.catalogue import Benchmark, Catalogue

USUAL = (70, 80, 90)
CATALOGUE = Catalogue(
    [
        Benchmark("Birding", "WREN-10", "Accuracy", 9, USUAL),
        Benchmark("Birding", "Wren10", "Accuracy", 2, USUAL),
        Benchmark("Birding", "Wren10", "Wingspan", 2, USUAL),
        Benchmark("Birding", "WREN-10", "Backbone", 5, None),
        Benchmark("Birding", "WREN-10+", "Accuracy", 2, USUAL),
        Benchmark("Fishing", "Pike", "Overall", 3, USUAL),
        Benchmark("Fishing", "Pike", "F1", 3, USUAL),
    ],
    {},
)


def hints(*pairs):
    likeliest_first = Counter({("Birding", *pair): 0.9 - place / 10 for place, pair in enumerate(pairs)})
    ranking = SimpleNamespace(priors=SimpleNamespace(benchmarks=likeliest_first), candidates=[])
    return {dataset: metrics for (_, dataset), metrics in by_leaderboard(hinted(ranking, Namer(CATALOGUE)))}


@pytest.mark.parametrize("junk", ["13.6% error at 50 min", "Overall", "Backbone"])
def test_what_is_no_metric_is_not_offered(junk):
    assert hints(("WREN-10", junk), ("WREN-10", "Accuracy")) == {"WREN-10": ["Accuracy"]}


def test_a_new_dataset_is_offered_with_known_metrics():
    assert hints(("Heron", "Wingspan"), ("Heron", "F1"), ("Heron", "Overall")) == {"Heron": ["Wingspan", "F1"]}


def test_a_board_has_one_spelling_and_its_sequel_stays_apart():
    spellings = [("wren 10", "acc."), ("WREN-10", "Accuracy"), ("Wren10", "Accuracy"), ("Wren10", "Wingspan")]
    found = hints(*spellings, ("WREN-10+", "Accuracy"))
    assert found == {"WREN-10": ["Accuracy", "Wingspan"], "WREN-10+": ["Accuracy"]}
