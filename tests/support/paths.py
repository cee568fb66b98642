"""The repository's folders that tests read."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
EVAL = ROOT / "eval"
EXAMPLES = ROOT / "examples"
TAGGER_PAPER = EXAMPLES / "gated-span-tagger"
TABLE_LABELS = ROOT / "labels"
REPLIES = ROOT / "tests" / "replies"
STORED = ROOT / "tests" / "stored"
