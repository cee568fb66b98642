"""Takes the results out of dev papers, and counts how many then get no score at all.

The cut is made in the LaTeX source, by rules that share no code with the extractor. Tables of
settings and of dataset statistics stay, as do sentences with other numbers.
"""

import ast
import random
import re
import tempfile
from pathlib import Path

from common import arguments

import sotakit

PAPERS = 100
METRIC = (
    r"(?i:accura|error|precision|recall|score|perplex|bleu|rouge|psnr|ssim|iou|\bacc\b|\bf-?1\b|\bauc|top-?1|mpjpe"
    r"|result|performance|compar|ablat|outperform|state.of.the.art|\bours\b|achiev|improv|baseline)|\bm?AP|\bFID\b"
)
FLOAT = re.compile(r"\\begin\{(table\*?|wraptable|sidewaystable\*?)\}.*?\\end\{\1\}", re.DOTALL)
TABULAR = re.compile(r"\\begin\{(tabular[x*y]?|longtable|tabu)\}.*?\\end\{\1\}", re.DOTALL)
SENTENCE_END = re.compile(r"((?<=[.!?])\s+|\n\s*\n)")
SCORE = re.compile(r"\d\.\d|\d ?\\%")


def without_results(source: str, gold_scores: set[str]) -> str:
    def has_results(text: str) -> bool:
        return bool(SCORE.search(text) and re.search(METRIC, text)) or not gold_scores.isdisjoint(
            re.findall(r"\d+\.\d+", text)
        )

    kept: list[str] = []

    def table(match: re.Match[str]) -> str:
        is_comparison = re.search(METRIC, match[0]) and len(re.findall(r"&\W*\d", match[0])) > 3
        if has_results(match[0]) or is_comparison or (match.re is TABULAR and len(SCORE.findall(match[0])) > 3):
            return "\n\n"
        kept.append(match[0])
        return f"\n\n\0{chr(0xE100 + len(kept))}\n\n"

    def sentence(text: str) -> str:
        # Braces and environments stay, so that the rest of the source still parses.
        return "".join(re.findall(r"\\(?:begin|end)\{[^{}]*\}|(?<!\\)[{}]", text)) if has_results(text) else text

    text = "".join(map(sentence, SENTENCE_END.split(TABULAR.sub(table, FLOAT.sub(table, source)))))
    return re.sub("\0([\ue100-\uefff])", lambda mark: kept[ord(mark[1]) - 0xE101], text)


def write_cut_papers(folders: list[Path], target: Path) -> None:
    labelled = {folder: (folder / "annotations.json").read_text() for folder in folders}
    with_results = sorted(folder for folder, text in labelled.items() if text.startswith("["))
    for folder in random.Random(0).sample(with_results, PAPERS):
        scores = " ".join(entry["LEADERBOARD"]["Score"] for entry in ast.literal_eval(labelled[folder]))
        source = next(folder.glob("*.tex")).read_text(errors="replace")
        (target / f"{folder.name}.tex").write_text(without_results(source, set(re.findall(r"\d+\.\d+", scores))))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="+", default=["dev-seen", "dev-unseen"], help="folders under DATA/latex")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as papers, tempfile.TemporaryDirectory() as out:
        write_cut_papers([f for name in options.sets for f in (options.data / "latex" / name).iterdir()], Path(papers))
        clean = 0
        for answer in sotakit.extract(papers, out).answers.values():
            scored = [result for result in answer.results if result.evidence]
            clean += answer.answered and not scored
            for result in scored[:1]:
                quoted = result.evidence.text[:120] if result.evidence else ""
                print(f"{answer.paper}: {result.metric} {result.score} at {result.confidence}: {quoted!r}")
            if answer.error:
                print(answer.error)
    print(f"{clean} of {PAPERS} papers get no scored result, at any confidence")


if __name__ == "__main__":
    main()
