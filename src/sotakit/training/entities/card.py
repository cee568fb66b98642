"""The card of a trained bundle."""

from typing import Any

from sotakit.output.entity_tables import score_table
from sotakit.output.tables import markdown, markdown_text


def card(training: dict[str, Any]) -> str:
    settings = ", ".join(f"{name} {value}" for name, value in training["settings"].items() if name != "texts")
    lines = [
        "# An entity tagger for sotakit\n",
        f"Use it with `sotakit tag INPUT --tagger DIR`. It was trained on {training['texts']:,} texts of "
        f"{training['papers']} papers, and {training['dev_papers']} more papers set its threshold.\n",
        markdown_text(f"Settings: {settings}.") + "\n",
        "It derives from its encoder, its training data and sotakit's catalogue of names (CC BY-SA 4.0). "
        "Credit them here before you share it.\n",
    ]
    for part, measured in training["measured"].items():
        note = f"Exact F1 in torch, before quantising: {measured['torch_exact_f1']:.2f}."
        lines.append(markdown(score_table(measured["int8"], f"The int8 graph on the {part} papers", note)))
    return "\n".join(lines)
