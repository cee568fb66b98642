"""Papers and runs for the tests of reviews, boards and exports."""

import json

import sotakit
from support.papers import document, write

NASTY = "</script><script>window.ran = 1</script><img src=x onerror='window.ran=1'> \"q\" | =1+1 & % $x$ # _"
NASTY_TEX = NASTY.replace("&", r"\&").replace("%", r"\%").replace("$", r"\$").replace("#", r"\#").replace("_", r"\_")


def ner_paper(name, score, baselines=(), title=None, header="F1", items=""):
    lines = "".join(rf"{label} & {value} \\ " for label, value in baselines)
    return document(
        rf"""\title{{{title or name + ": a tagger for named entity recognition"}}}
\begin{{abstract}}We propose a model for named entity recognition. It outperforms the state of the art on CoNLL 2003.
\end{{abstract}}\section{{Results}} Table~\ref{{t}} shows our results on the CoNLL 2003 dataset.
\begin{{table}}\caption{{Named entity recognition results on the CoNLL 2003 test set.}}\label{{t}}
\begin{{tabular}}{{lc}} Model & {header} \\ \hline {lines} \hline {name} (ours) & \textbf{{{score}}} \\ \end{{tabular}}
\end{{table}}\begin{{thebibliography}}{{9}}{items}\end{{thebibliography}}"""
    )


def run_of(folder, papers, **options):
    files = {f"{name}.tex": text for name, text in papers.items()}
    return sotakit.extract(write(folder / "papers", files), folder / "run", jobs=1, **options)


def decide(run, *decisions):
    file = write(run.path.parent, {"decisions.json": json.dumps({"format_version": 1, "decisions": decisions})})
    return sotakit.review(run, file / "decisions.json")


def on(run, score, action, **values):
    """A decision on the result that has this score."""
    paper, result = next((a.paper, r.id) for a in run.answers.values() for r in a.results if r.score == score)
    return {"paper": paper, "result": result, "action": action, **values}


ITEMS = r"\bibitem{old} Ada Brook. 2016. OldNet. arXiv:1603.01234. \bibitem{mid} Mia Noor. 2018. MidNet."
OLD, MID = r"OldNet~\cite{old}", r"MidNet~\cite{mid}"
NER_PAPERS = {
    "2001.00001v1": ner_paper("AlphaNet", "93.4", [(OLD, "90.94"), (MID, "92.2")], items=ITEMS),
    "2106.00002v2": ner_paper("BetaNet", "0.941", [(OLD, "0.909"), (MID, "0.917")], header="F-measure", items=ITEMS),
}


def scored(run):
    return [record for record in run.records() if record["score"]]
