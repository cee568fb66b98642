"""An LLM's results with and without the listing model, from replies to exported requests.

Run it once to write the requests, have them answered, and run it again with --replies. `dev` scores a sample of both
dev sets. `train` makes the runs for `sotakit train tables --claims`, with hints from bundles that lack each paper.
"""

import random
from collections import defaultdict
from pathlib import Path

from accuracy import DEV_SETS, HEADLINE
from common import arguments, print_table

import sotakit
from sotakit.extractors.model import TablesModel
from sotakit.readers import discover
from sotakit.readers.annotations import read_annotations
from sotakit.scoring.scorer import measure
from sotakit.scoring.selection import Selection
from sotakit.training.corpus import load_examples
from sotakit.training.held_out import held_out_models

MODEL = "gpt-6.1-terra"  # it only sets the window and the form of the requests


def asked(papers: list[Path], out: Path, replies: Path | None, bundle: Path | None) -> sotakit.Run:
    out.parent.mkdir(parents=True, exist_ok=True)
    requests = out.with_suffix(".requests.jsonl")
    return sotakit.extract(papers, out, model=MODEL, bundle=bundle, requests=requests, replies=replies, no_cache=True)


def train(data: Path, work: Path, count: int, replies: Path | None) -> None:
    corpus = load_examples([data / "latex/train"])
    wanted = random.Random(0).sample([example for example in corpus if example.entries], count)
    by_bundle = defaultdict(list)
    for example, model in zip(wanted, held_out_models(wanted, corpus, TablesModel.of(), None), strict=True):
        by_bundle[model.folder].append(example.source.path.parent)
    runs = [asked(papers, work / bundle.name, replies, bundle) for bundle, papers in by_bundle.items()]
    print("once no paper is pending, train with:", *(f"--claims {run.path}" for run in runs))


def dev(data: Path, work: Path, count: int, replies: Path | None, bundle: Path | None) -> None:
    folders = [data / "latex" / name for name in DEV_SETS]
    samples = [random.Random(0).sample(discover([folder]), count // len(folders)) for folder in folders]
    papers = [paper.path.parent for sample in samples for paper in sample]
    prompted = asked(papers, work / "prompted", replies, bundle)
    if pending := sum(answer.status == "pending" for answer in prompted.answers.values()):
        print(f"{pending} papers wait for replies to {work / 'prompted.requests.jsonl'}")
        return
    gold = {paper: found for folder in folders for paper, found in read_annotations(folder).items()}
    systems = {
        "the embedded extractor": (sotakit.extract(papers, work / "embedded", bundle=bundle), Selection()),
        "the LLM alone, `--raw`": (prompted, Selection(raw=True)),
        "the LLM, all its results grounded and spelled": (prompted, Selection(min_confidence=0)),
        "the LLM with the listing model": (prompted, Selection()),
    }
    rows = []
    for name, (run, selection) in systems.items():
        answers = {paper: selection.annotation(a) if a.answered else None for paper, a in run.answers.items()}
        both, *each = (
            measure([(gold[paper.id], answers[paper.id]) for paper in sample], rouge=False)
            for sample in ([paper for sample in samples for paper in sample], *samples)
        )
        rows.append([name, *(f"{both[m]:.1f}" for m in HEADLINE[:3]), *(f"{s[HEADLINE[0]]:.1f}" for s in each)])
    print_table(["", "overall exact F1", "Score exact F1", "tuple F1", *(f"overall, {n}" for n in DEV_SETS)], rows)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("split", choices=("dev", "train"))
    parser.add_argument("work", type=Path, metavar="DIR", help="where the runs and the requests are kept")
    parser.add_argument("--papers", type=int, help="150 of dev and 640 of train by default")
    parser.add_argument("--replies", type=Path, metavar="FILE", help="in OpenAI's batch format")
    parser.add_argument("--bundle", type=Path, help="for dev, a bundle other than the shipped one")
    given = parser.parse_args()
    if given.split == "dev":
        dev(given.data, given.work, given.papers or 150, given.replies, given.bundle)
    else:
        train(given.data, given.work, given.papers or 640, given.replies)


if __name__ == "__main__":
    main()
