"""A small corpus of generated papers, on three benchmarks, that a model can be trained on."""

import random

from sotakit.readers.annotations import Entry, write_annotation
from support.papers import document, write

BENCHMARKS = [
    ("Knot Untangling", "RopeBank", "Accuracy", "ropes, loops and hitches"),
    ("Tide Forecasting", "HarbourSet", "RMSE", "waves, moons and shores"),
    ("Sail Segmentation", "RegattaPix", "mIoU", "masts, canvas and wind"),
]


def made_up_paper(seed):
    draws = random.Random(seed)
    if seed % 5 == 0:
        return document(r"\section{Proof} We prove a theorem on lattices. " * draws.randint(1, 9)), None
    task, dataset, metric, topic = BENCHMARKS[seed % 3]
    *others, ours = (f"{draws.uniform(40, 90):.2f}" for _ in range(4))
    rows = [rf"Old{n}~\cite{{c{n}}} & {n + 3} & {score}" for n, score in enumerate(others)]
    rows.insert(draws.randrange(4), rf"Net{seed}X (ours) & 9 & \textbf{{{ours}}}")
    grid = r" \\ ".join([f"Model & Layers & {metric}", *rows])
    body = (
        rf"\begin{{abstract}}We propose Net{seed}X for {task}, a study of {topic}. It outperforms all baselines."
        rf"\end{{abstract}}\section{{Experiments}} We evaluate {task} on the {dataset} dataset of {topic}."
        rf"\begin{{table}}\caption{{Results on {dataset}.}}\begin{{tabular}}{{lcc}}{grid}\end{{tabular}}\end{{table}}"
    )
    return document(body, rf"\title{{Net{seed}X: {task}}}"), [Entry(task, dataset, metric, ours)]


def corpus(folder, seeds, version="v1"):
    for seed in seeds:
        source, entries = made_up_paper(seed)
        write(folder / f"2401.{seed:05}{version}", {"paper.tex": source, "annotations.json": write_annotation(entries)})
    return folder
