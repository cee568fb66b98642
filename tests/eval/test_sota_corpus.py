"""eval/sota_corpus.py, on a small imitation of the corpus's repository."""

import re
import shutil
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pytest
from support.papers import document, write
from support.paths import EVAL, EXAMPLES

from sotakit.readers.annotations import without_version

TAGGER, SURVEY = (EXAMPLES / name for name in ("gated-span-tagger", "summarisation-survey"))
SPLITS = {
    "latex-train.txt": "2101.00001v1\n2101.00002\n",
    "latex-dev-seen.txt": "\ufeff2101.00003v2\r\n\r\n",
    "latex-validation.txt": "2101.00004v1\n",
    "tei-dev.txt": "2101.00003v1 2101.00003v2\n",
}


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", "-C", folder, *identity, *words], check=True, capture_output=True, text=True).stdout


def official(stem, paper, text, gold):
    return {f"{stem}-papers/{paper}/{paper}.tex": text, f"{stem}-annotations/{paper}/annotations.txt": gold}


@pytest.fixture
def clone(tmp_path):
    files = {}
    for paper in ("train/2101.00001v1", "train/2101.00002", "train/2101.00003v2", "validation/2101.00004v1"):
        files[f"{paper}/{Path(paper).name}.tex"] = document(f"This is {paper}.")
        files[f"{paper}/annotations.json"] = f"Parsing#{paper}#F1#90.1"
    tagger, survey = ((folder / "paper.tex").read_text() for folder in (TAGGER, SURVEY))
    files |= official("test1-few-shot", "2101.00001v3", tagger, (TAGGER / "annotations.json").read_text())
    files |= official("test1-few-shot", "2202.00002", survey, "unanswerable\n")
    files |= official("test2-zero-shot", "2303.00001v1", tagger, "Folding#Origami-7#Creases#12.5")
    files |= official("test2-zero-shot", "2303.00002", "", "unanswerable\n")
    write(tmp_path / "splits", SPLITS)
    return write(tmp_path / "sota" / "dataset", files).parent


def script(clone, *flags):
    line = [sys.executable, EVAL / "sota_corpus.py", clone.parent / "data", clone, "--splits", clone.parent / "splits"]
    return subprocess.run([*line, "--jobs", "1", *flags], capture_output=True, text=True, check=False)


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_splits_are_laid_out_and_both_test_sets_are_scored(clone):
    before, done = contents(clone), script(clone)
    assert done.returncode == 0, done.stderr
    laid_out = contents(clone.parent / "data" / "latex")
    assert {name.rpartition("/")[0] for name in laid_out} == {
        *("train/2101.00001v1", "train/2101.00002", "dev-seen/2101.00003v2", "validation/2101.00004v1")
    }
    assert all(before["dataset/" + name.replace("dev-seen", "train")] == data for name, data in laid_out.items())
    assert len(laid_out) == 8 and contents(clone) == before
    first, second = (line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("| test"))
    assert first[:2] == ["test 1", "2 of 2"] and float(first[4]) > 50 and first[5:] == ["100.0", "0", "1"]
    assert second == ["test 2", "2 of 2", "0.0", "0.0", "0.0", "50.0", "1", "0"]


def test_tei_comes_from_the_history_with_the_gold_of_its_other_version(clone):
    write(clone, {"annotated-data-split/test/17/2101.00003v1.tei.xml": "<TEI/>"})
    git(clone, "init")
    git(clone, "add", "annotated-data-split")
    git(clone, "commit", "-m", "Add TEI")
    shutil.rmtree(clone / "annotated-data-split")
    assert "git fetch --unshallow" in script(clone, "--only", "layout", "--tei").stderr
    assert script(clone, "--only", "layout", "--tei", "HEAD").returncode == 0
    assert contents(clone.parent / "data" / "tei") == {
        "dev/2101.00003v1/2101.00003v1.tei.xml": b"<TEI/>",
        "dev/2101.00003v1/annotations.json": b"Parsing#train/2101.00003v2#F1#90.1",
    }


def test_a_clone_that_lacks_a_paper_is_refused_before_anything_is_written(clone):
    shutil.rmtree(clone / "dataset/train/2101.00002")
    done = script(clone)
    assert done.returncode == 1 and "2101.00002.tex: not found" in done.stderr and "checkout c50d917" in done.stderr
    assert not (clone.parent / "data").exists()


def test_a_stray_paper_in_a_split_is_named_and_kept(clone):
    stray = write(clone.parent / "data/latex/dev-seen/mine", {"mine.tex": "Mine."})
    assert f"{stray}: is not a paper of this split" in script(clone).stderr
    assert (stray / "mine.tex").exists()


def test_the_committed_splits_hold_only_ids_and_keep_training_apart():
    ids = {file.stem: file.read_text().splitlines() for file in (EVAL / "splits").iterdir()}
    assert all(re.fullmatch(r"(\d{4}\.\d{4,5}(v\d+)? ?){1,2}", line) for lines in ids.values() for line in lines)
    sizes = {"train": 8079, "dev-seen": 600, "dev-unseen": 500, "validation": 100, "twins": 352}
    sizes = {f"latex-{name}": size for name, size in sizes.items()} | {"tei-train": 700, "tei-dev": 300}
    assert {name: len(set(lines)) for name, lines in ids.items()} == sizes
    works = {name: {without_version(line.split()[0]) for line in lines} for name, lines in ids.items()}
    for one, other in combinations(("latex-train", "latex-dev-seen", "latex-dev-unseen"), 2):
        assert not works[one] & works[other]
    assert works["tei-train"] <= works["latex-train"] and not works["latex-train"] & works["tei-dev"]
