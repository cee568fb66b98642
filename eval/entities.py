"""The entity tagger: F1 on GSAP-NER's fold 1, speed beside a RoBERTa-sized encoder, and its worth to `extract`."""

import json
import tempfile
import time
from pathlib import Path

from accuracy import HEADLINE, headline
from common import arguments, print_table

import sotakit
from sotakit.output.entity_tables import score_table
from sotakit.readers.tagged import read_tagged
from sotakit.taggers.entities.bundle import EntityModel

SPEED_PARAGRAPHS = 120


def accuracy(fold: Path, folder: Path | None, jobs: int | None) -> None:
    table = score_table(sotakit.score_entities(sotakit.tag(fold, tagger=folder, jobs=jobs), fold))
    print_table(table.headers, table.rows)
    papers: dict[str, sotakit.TaggedText] = {}
    for text in read_tagged([fold]):
        paper = papers.setdefault(text.paper, sotakit.TaggedText(text.paper, ""))
        shift, paper.text = len(paper.text), paper.text + text.text + "\n\n"
        paper.entities += [sotakit.Entity(e.label, e.start + shift, e.end + shift, e.text) for e in text.entities]
    with tempfile.TemporaryDirectory() as scratch:
        whole = Path(scratch, "papers.jsonl")
        whole.write_text("".join(json.dumps(paper.to_dict()) + "\n" for paper in papers.values()))
        table = score_table(sotakit.score_entities(sotakit.tag(whole, tagger=folder, jobs=jobs), whole))
    print_table(["each paper as one text", *table.headers[1:]], table.rows)


def speed(fold: Path, folder: Path | None) -> None:
    """Ours from text to entities; the peer only from tokens to states, with random weights, on the same windows."""
    import torch
    from transformers import RobertaConfig, RobertaModel

    torch.set_num_threads(1)
    tagger, peer = EntityModel.of(folder).tagger, RobertaModel(RobertaConfig(max_position_embeddings=514)).eval()
    seconds, tokens = [0.0, 0.0], 0
    for text in read_tagged([fold])[:SPEED_PARAGRAPHS]:
        windows = [torch.from_numpy(window.tokens)[None] for window in tagger.windows(text.text)]
        started = time.perf_counter()
        tagger(text.text)
        middle = time.perf_counter()
        with torch.inference_mode():
            tokens += sum(peer(window).last_hidden_state.shape[1] for window in windows)
        seconds = [seconds[0] + middle - started, seconds[1] + time.perf_counter() - middle]
    rates = [f"{tokens / spent:,.0f}" for spent in seconds]
    print_table(
        ["tokens/s, one thread", "RoBERTa-base in torch", "ratio"], [[*rates, f"{seconds[1] / seconds[0]:.1f}"]]
    )


def extraction(papers: Path, folder: Path | None, jobs: int | None) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, options in {"default": {}, "--entities": {"entities": True, "tagger": folder}}.items():
            run = sotakit.extract(papers, Path(scratch, name), jobs=jobs, **options)
            results = [result for answer in run.answers.values() for result in answer.results]
            named = sum({"task", "dataset"} <= {span.label for span in result.mentions} for result in results)
            rate = len(run.answers) / run.info["usage"]["seconds"]
            rows.append([*headline(name, sotakit.score(run, papers)), f"{named / len(results):.1%}", f"{rate:.1f}"])
    print_table([papers.name, *HEADLINE, "failed", "with task and dataset spans", "papers/s"], rows)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--tagger", type=Path, help="a bundle other than the shipped one")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    fold = options.data / "gsap-ner/Paragraph/1/test"
    accuracy(fold, options.tagger, options.jobs)
    extraction(options.data / "latex/dev-unseen", options.tagger, options.jobs)
    speed(fold, options.tagger)


if __name__ == "__main__":
    main()
