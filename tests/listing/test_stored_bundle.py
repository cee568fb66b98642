"""A table bundle of format 1 must mean today what it meant when it was trained. See stored/README.md."""

import json
import zipfile
from collections import Counter, defaultdict

import numpy as np
import pytest
from support.paths import STORED

import sotakit
from sotakit.extractors.model import TablesModel
from sotakit.listing.stages import STAGES, Ranking

BUNDLE, PAPERS, EXPECTED = STORED / "tables-1", STORED / "papers-1", STORED / "tables-1-outputs"


def expected(name):
    return json.loads((EXPECTED / f"{name}.json").read_text(encoding="utf-8"))


def rank_papers():
    """Each model's probabilities by paper, and the sum and count of each of its features over all papers."""
    model = TablesModel.of(BUNDLE)
    corpus, forests = model.bundle.corpus, model.bundle.forests
    probabilities, sums, counts = defaultdict(dict), Counter(), Counter()
    for path in sorted(PAPERS.iterdir()):
        ranking = Ranking(model.analysis(sotakit.read(path), None))
        for stage in STAGES:
            stage(ranking, corpus, forests)
            for name in ranking.pending.keys() & forests.keys():
                columns = ranking.pending[name]
                probabilities[name][path.stem] = sorted(forests[name].predict(columns).tolist(), reverse=True)
                for feature, values in columns.items():
                    finite = np.asarray(values, float)[np.isfinite(values)]
                    sums[f"{name}: {feature}"] += float(finite.sum())
                    counts[f"{name}: {feature}"] += len(finite)
    return probabilities, {feature: [sums[feature], counts[feature]] for feature in sums}


def submission(run, out):
    with zipfile.ZipFile(sotakit.submit(run, out)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture(scope="module")
def ranked():
    return rank_papers()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return sotakit.extract(sorted(PAPERS.iterdir()), tmp_path_factory.mktemp("stored") / "run", bundle=BUNDLE, jobs=1)


def test_every_feature_keeps_its_values(ranked):
    _, today = ranked
    changed = {
        feature: (then, today.get(feature))
        for feature, then in expected("features").items()
        if today.get(feature) != pytest.approx(then, rel=1e-4, abs=1e-4)
    }
    assert not changed


@pytest.mark.parametrize("model", expected("probabilities"))
def test_every_model_gives_the_same_probabilities(ranked, model):
    today, _ = ranked
    for paper, then in expected("probabilities")[model].items():
        assert today[model][paper] == pytest.approx(then, abs=1e-4), paper


def test_the_same_tuples_are_submitted(run, tmp_path):
    assert submission(run, tmp_path / "submission.zip") == expected("submission")
