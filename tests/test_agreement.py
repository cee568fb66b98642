import gzip
import io
import json
import shutil

import numpy as np
import pytest
from conftest import TAGGER_PAPER, only, write

import sotakit
from sotakit.bundles import checksums
from sotakit.extractors.model import TablesModel
from sotakit.listing import bundle
from sotakit.listing.agreement import Agreement
from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.terms import header_terms
from sotakit.readers.annotations import Entry
from sotakit.scoring.selection import Selection
from sotakit.training.alignment import align


@pytest.fixture
def mentions(latex):
    def read(grid, caption="Results."):
        table = rf"\begin{{table}}\caption{{{caption}}}\begin{{tabular}}{{lllll}}{grid}\end{{tabular}}\end{{table}}"
        return ListingAnalysis(latex("Text. " + table)).mentions

    return read


@pytest.mark.parametrize(
    ("header", "caption", "measure", "right", "wrong"),
    [
        ("5-way 1-shot", "Results.", "pairs_header", "Knots 5-way (1-shot)", "Knots 1-way (5-shot)"),
        ("Acc", "Results on tieredKnots.", "words_caption", "Tiered Knots", "Mini Knots"),
        ("KNOTS-17 validation", "Results.", "words_header", "KNOTS 2017 (val)", "KNOTS 2016 (test)"),
        ("Knots2000", "Results.", "header_explained", "Knots2000", "Knots"),
        ("MdR", "Results.", "words_implied", "Median Rank", "Mean Rank"),
    ],
)
def test_names_of_one_family_are_told_apart(mentions, header, caption, measure, right, wrong):
    found = mentions(rf"Model & {header} \\ Ours & 71.2", caption)
    ((for_right, for_wrong),) = Agreement(found, TablesModel.of().bundle.corpus)([right, wrong])[measure]
    assert for_right > for_wrong


def test_a_header_may_abbreviate_a_name_or_spell_it_out(mentions):
    agreement = Agreement(mentions(r"Model & 20KG & ROPE-BINARY \\ Ours & 71.2 & 30.4"), TablesModel.of().bundle.corpus)
    found = agreement.abbreviations(["20 Knotgroups", "ROPE-B", "30 Knotgroups"])["short_header"]
    assert (found > 0).tolist() == [[True, False, False], [False, True, False]]


def test_columns_whose_subscripts_are_lost_differ_by_their_place(mentions):
    found = mentions(r"Model & AP & AP & \\ Old & 30.1 & 50.2 & 33.3 \\ Ours & 31.1 & 52.2 & 34.3")
    assert [header_terms(mention.column)[0] for mention in found[:3]] == ["=ap", "=ap#1", "=ap#2"]


def test_a_gold_score_is_aligned_to_the_column_that_names_it(mentions):
    found = mentions(r"Model & Ropes & Knots \\ Old & 60.3 & 61.4 \\ Ours & 71.2 & 71.2")
    gold = align([Entry("Tying", "Knots", "Accuracy", "71.2")], found)
    assert [mention.column.header for mention in gold.at] == ["Knots"]


def test_a_lone_match_among_absent_scores_is_taken_for_chance(mentions):
    found = mentions(r"Model & Ropes \\ Old & 60.3 \\ Ours & 71.2")
    assert not align([Entry("Tying", "Knots", "Accuracy", score) for score in ("60.3", "88.1", "93.4")], found).at


def test_a_bundle_without_its_optional_parts_extracts(tmp_path):
    folder = shutil.copytree(bundle.default_folder(), tmp_path / "tables")
    with np.load(folder / "indexes.npz") as arrays:
        np.savez(packed := io.BytesIO(), **{name: arrays[name] for name in arrays if "translations" not in name})
    catalogue = bundle.load_catalogue(folder).to_dict()
    catalogue["benchmarks"] = [row[:5] for row in catalogue["benchmarks"]]
    files = {"indexes.npz": packed.getvalue(), "catalogue.json.gz": gzip.compress(json.dumps(catalogue).encode())}
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["sha256"] |= checksums(files)
    del manifest["sha256"]["listing.onnx.gz"]
    (write(folder, files | {"manifest.json": json.dumps(manifest)}) / "listing.onnx.gz").unlink()
    run = sotakit.extract(TAGGER_PAPER, tmp_path / "run", bundle=folder)
    assert "93.62" in {result.score for result in Selection().results(only(run))}
