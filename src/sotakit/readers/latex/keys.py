"""Options written as `key=value, key={a, b}`."""

from sotakit.readers.latex.tokens import PARAGRAPH, Group, Node, source_text


def split_at(nodes: list[Node], separator: str) -> list[list[Node]]:
    """Splits at a character that stands outside all braces."""
    items: list[list[Node]] = [[]]
    for node in nodes:
        if isinstance(node, str) and node[0] != "\\" and separator in node:
            first, *others = node.split(separator)
            if first:
                items[-1].append(first)
            items += [[other] if other else [] for other in others]
        else:
            items[-1].append(node)
    return items


def trimmed(nodes: list[Node]) -> list[Node]:
    """Without the white space, and one pair of braces, around it."""
    filled = [node for node in nodes if not (isinstance(node, str) and (node.isspace() or node == PARAGRAPH))]
    return filled[0] if len(filled) == 1 and isinstance(filled[0], Group) else nodes


def read_keys(nodes: list[Node] | None) -> dict[str, list[Node]]:
    """A key keeps its braces, as in `cell{1}{2}`. One without a value has an empty one."""
    keys: dict[str, list[Node]] = {}
    for item in split_at(nodes or [], ","):
        name, *rest = split_at(item, "=")
        key = "".join(n if isinstance(n, str) else f"{{{source_text(n)}}}" for n in name if n != PARAGRAPH)
        value = [node for part in rest for node in ("=", *part)][1:]
        keys[" ".join(key.split())] = trimmed(value)
    return keys
