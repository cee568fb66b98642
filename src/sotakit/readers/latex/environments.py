"""Folds `\\begin` and `\\end` into environments, also where one of them is lost."""

from sotakit.readers.latex.keys import read_keys
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import PARAGRAPH, Environment, Group, Node

_NEVER_NESTED = frozenset({"table", "table*", "figure", "figure*"})


class Output:
    """The nodes of one group, folded into environments as they arrive."""

    __slots__ = ("open", "root")

    def __init__(self) -> None:
        self.root = Group()
        self.open: list[Environment] = []

    @property
    def current(self) -> list[Node]:
        return self.open[-1] if self.open else self.root

    def close(self, names: frozenset[str]) -> None:
        """Closes the outermost open environment of these names, with all that was left open inside it."""
        for index, environment in enumerate(self.open):
            if environment.name in names:
                del self.open[index:]
                return

    def begin(self, name: str) -> None:
        if name in _NEVER_NESTED:
            self.close(_NEVER_NESTED)
        environment = Environment(name)
        self.current.append(environment)
        self.open.append(environment)

    def end(self, name: str) -> None:
        for index in range(len(self.open) - 1, -1, -1):
            if self.open[index].name == name:
                del self.open[index:]
                return
        if name == "tabular":  # its \begin is lost, so the paragraph before it is taken for the rows
            nodes = self.current
            start = len(nodes)
            while start and nodes[start - 1] != PARAGRAPH and not isinstance(nodes[start - 1], Environment):
                start -= 1
            if "&" in nodes[start:]:
                rows = Environment(name)
                rows += [Group(), *nodes[start:]]
                nodes[start:] = [rows]
            else:
                nodes.append(PARAGRAPH)  # the next stray \end need not look further back


def ctable(_: str, stream: Stream) -> None:
    """Rewrites `\\ctable[options]{columns}{notes}{rows}` as the float that it stands for."""
    keys = read_keys(stream.option())
    columns, _notes, rows = (Group(stream.argument()) for _ in range(3))
    rows = Group("\\\\" if node in ("\\NN", "\\ML", "\\LL") else node for node in rows)
    table, tabular = Group(["table"]), Group(["tabular"])
    stream.stack += reversed(
        ["\\begin", table, "\\caption", Group(keys.get("caption", [])), "\\label", Group(keys.get("label", [])),
         "\\begin", tabular, columns, *rows, "\\end", tabular, "\\end", table]
    )  # fmt: skip
