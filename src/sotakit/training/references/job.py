"""One `train references` command."""

import importlib.util
import logging
import random
from pathlib import Path

from sotakit.bundles import onnx_session
from sotakit.errors import SotakitError
from sotakit.files import write_whole
from sotakit.scoring.entries import Tally, total
from sotakit.taggers.references import bundle
from sotakit.taggers.references.features import FEATURES, matrix
from sotakit.taggers.references.tagger import ReferenceTagger, entries_of
from sotakit.training.folder import check_free, training_in
from sotakit.training.references.corpus import Corpus, load_corpus
from sotakit.training.references.gate import fit_gate
from sotakit.training.references.typesetting import typeset

_TYPESET_FOR_GATE = 6
_CARD = """# A reference tagger for sotakit

Use it with `sotakit references PDF --tagger DIR`. It was trained on {train} papers for {epochs} epochs
with seed {seed}, and its gate was fitted on {dev} more. Entry F1 on {test} test papers: {test_f1}.

Credit its training data here before you share it.
"""

log = logging.getLogger("sotakit")


def _train_into(out: Path, corpus: Corpus, epochs: int, seed: int) -> None:
    import torch

    from sotakit.training.exporting import onnx_graph
    from sotakit.training.references.network import fit

    features, dev, dice = sorted(FEATURES), list(corpus.dev.values()), random.Random(seed)
    model = fit(list(corpus.train.values()), features, epochs, seed)
    lists = dev + [typeset(listed, dice) for listed in dev * _TYPESET_FOR_GATE]
    rows = [matrix(listed.lines, features) for listed in lists]
    axes = dict.fromkeys((bundle.INPUT, *bundle.OUTPUTS), "lines")
    graph = onnx_graph(model, {bundle.INPUT: torch.from_numpy(rows[0])}, axes)
    network = bundle.run_by(onnx_session(graph))
    logits = list(map(network, rows))
    with torch.inference_mode():
        labels = [model(torch.from_numpy(found))[0].argmax(1).numpy() for found in rows]
    if flipped := sum(int((ours.argmax(1) != theirs).sum()) for ours, theirs in zip(logits, labels, strict=True)):
        raise SotakitError(f"the ONNX graph labels {flipped} line(s) unlike torch. Please report this.")
    tagger = ReferenceTagger(network, features, fit_gate(logits, lists, len(dev)))
    tested = total(Tally.of(tagger(paper.lines).entries, entries_of(paper.starts)) for paper in corpus.test.values())
    training = {"epochs": epochs, "seed": seed, "train": len(corpus.train), "dev": len(dev), "test": len(corpus.test)}
    checks = {"test_f1": round(tested.f1, 4) if corpus.test else None, "lines_checked": sum(map(len, rows))}
    log.info("entry F1 on %d test papers: %s", len(corpus.test), checks["test_f1"])
    bundle.save(out, graph, tagger, training | checks)
    write_whole(out / "README.md", _CARD.format(**training, **checks))


def train(folders: list[Path], out: Path, epochs: int, seed: int, jobs: int | None) -> None:
    if epochs < 1 or seed < 0:
        raise SotakitError("give --epochs of 1 or more, and a --seed of 0 or more.")
    if not all(map(importlib.util.find_spec, ("torch", "onnx"))):
        raise SotakitError("this needs torch and onnx. In a checkout, run: pip install '.[finetune]'")
    check_free(out, "train references", bundle.GATE)
    corpus = load_corpus(folders)

    import torch

    torch.set_num_threads(jobs or torch.get_num_threads())
    with training_in(out):
        _train_into(out, corpus, epochs, seed)
