"""Lays out the project's splits from a clone of the SOTA? corpus, and scores the shared task's official test sets.

    git clone https://github.com/jd-coderepos/sota
    python eval/sota_corpus.py DATA sota

The clone is only read. The same command again does only what is left.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from common import arguments, print_table

import sotakit
from sotakit.readers.annotations import without_version

LATEX_COMMIT = "c50d9173b900c6a8130932d87064d92f38cd0aa5"
TEI_COMMIT = "519823f876dec7264c08bd14d7ef85e3a5d96eff"  # an earlier layout of the corpus, with GROBID's TEI
TEST_SETS = {"test 1": "test1-few-shot", "test 2": "test2-zero-shot"}
MEASURES = {
    "overall exact F1": "OVERALL_EXACT_f1",
    "Score exact F1": "SCORE_EXACT_f1",
    "whole-tuple F1": "TUPLE_f1",
    "accuracy": "CLASSIFY_GeneralAcc",
}
GOLD = "annotations.json"


def ids_of(split: Path) -> dict[str, str]:
    """Each paper's id, with that of its gold. A line has both only where they are different arXiv versions."""
    return {ids[0]: ids[-1] for ids in map(str.split, split.read_text(encoding="utf-8-sig").splitlines()) if ids}


def require(paths: list[Path], clone: Path) -> None:
    if missing := [path for path in paths if not path.exists()]:
        sys.exit(
            f"{missing[0]}: not found, and {len(missing) - 1} more are missing. "
            f"Give a whole clone of the corpus, and run: git -C {clone} checkout {LATEX_COMMIT}"
        )


def refuse_strays(folder: Path, ids: dict[str, str]) -> None:
    """A paper that does not belong to a split would change its figures."""
    if strays := sorted(path for path in folder.glob("*/") if path.name not in ids):
        sys.exit(f"{strays[0]}: is not a paper of this split. Move it away, or choose another DATA.")


def latex_files(clone: Path, splits: Path, data: Path) -> dict[Path, Path]:
    """Each file to write, with its original in the clone."""
    files = {}
    for split in sorted(splits.glob("latex-*.txt")):
        name, ids = split.stem.removeprefix("latex-"), ids_of(split)
        source, target = clone / "dataset" / ("validation" if name == "validation" else "train"), data / "latex" / name
        refuse_strays(target, ids)
        files |= {target / paper / file: source / paper / file for paper in ids for file in (f"{paper}.tex", GOLD)}
    return files


def git(clone: Path, *words: str) -> bytes:
    done = subprocess.run(["git", "-C", clone, *words], capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()
        sys.exit(f"{clone}: git failed ({cause}). --tei needs a clone with its history; try git fetch --unshallow.")
    return done.stdout


def lay_out_tei(clone: Path, commit: str, splits: Path, data: Path) -> None:
    listed = git(clone, "ls-tree", "-r", "-z", "--name-only", commit).decode(errors="replace").split("\0")
    by_name = {path.rpartition("/")[2]: path for path in reversed(listed)}
    for split in sorted(splits.glob("tei-*.txt")):
        target, ids = data / "tei" / split.stem.removeprefix("tei-"), ids_of(split)
        refuse_strays(target, ids)
        require([clone / "dataset/train" / gold / GOLD for gold in ids.values()], clone)
        for paper, gold in ids.items():
            if (name := f"{paper}.tei.xml") not in by_name:
                sys.exit(f"{clone}: commit {commit} has no {name}. Give --tei the commit {TEI_COMMIT}.")
            (target / paper).mkdir(parents=True, exist_ok=True)
            (target / paper / name).write_bytes(git(clone, "show", f"{commit}:{by_name[name]}"))
            shutil.copyfile(clone / "dataset/train" / gold / GOLD, target / paper / GOLD)


def official_row(clone: Path, data: Path, name: str, jobs: int | None) -> list[object]:
    """The extractor sees only the folder of papers, which holds no gold."""
    papers, gold = (clone / "dataset" / f"{TEST_SETS[name]}-{part}" for part in ("papers", "annotations"))
    run = sotakit.extract(papers, data / "runs" / TEST_SETS[name], jobs=jobs)
    scores = sotakit.score(run, gold)
    training = {without_version(folder.name) for folder in (clone / "dataset/train").iterdir()}
    return [
        name,
        f"{scores['papers']:,} of {scores['gold_papers']:,}",
        *(f"{scores[measure]:.1f}" for measure in MEASURES.values()),
        scores["failed_papers"],
        sum(without_version(paper) in training for paper in run.answers),
    ]


def main(argv: list[str] | None = None) -> None:
    parser = arguments(__doc__)
    parser.add_argument("clone", type=Path, metavar="CLONE", help="a clone of github.com/jd-coderepos/sota")
    parser.add_argument("--only", choices=("layout", "tests"), help="only lay out the splits, or only score the tests")
    parser.add_argument("--tei", nargs="?", const=TEI_COMMIT, metavar="COMMIT", help="also lay out the TEI splits")
    parser.add_argument("--splits", type=Path, default=Path(__file__).parent / "splits", help="the lists of ids")
    parser.add_argument("--jobs", type=int, help="how many processes extract; by default one for each core")
    options = parser.parse_args(argv)
    clone, data = options.clone, options.data
    require([clone / "dataset/train"], clone)
    if options.only != "tests":
        if not (files := latex_files(clone, options.splits, data)):
            sys.exit(f"{options.splits}: holds no latex-NAME.txt with ids. Leave out --splits.")
        require(list(files.values()), clone)
        for target, source in files.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        if options.tei:
            lay_out_tei(clone, options.tei, options.splits, data)
        print(f"The splits are in {data}.\n", flush=True)
    if options.only != "layout":
        parts = ("papers", "annotations")
        require([clone / "dataset" / f"{stem}-{part}" for stem in TEST_SETS.values() for part in parts], clone)
        rows = [official_row(clone, data, name, options.jobs) for name in TEST_SETS]
        print_table(["", "papers", *MEASURES, "failed", "also in the official training set"], rows)


if __name__ == "__main__":
    try:
        main()
    except (sotakit.SotakitError, OSError) as error:
        sys.exit(str(error))
