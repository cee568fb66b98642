"""Runs the programmable part of LaTeX: macros, conditionals and included files.

What comes out has only text, known commands, groups and environments.
"""

from collections.abc import Callable
from typing import Protocol

from sotakit.readers import limits
from sotakit.readers.builder import Draft
from sotakit.readers.latex import macros as definitions
from sotakit.readers.latex import styles
from sotakit.readers.latex.arithmetic import Arithmetic
from sotakit.readers.latex.colours import is_white
from sotakit.readers.latex.conditionals import CHOICES, SWITCHES, Conditionals, is_conditional
from sotakit.readers.latex.data_tables import DataTables
from sotakit.readers.latex.environments import Output, ctable
from sotakit.readers.latex.macros import Macro
from sotakit.readers.latex.stream import Stream
from sotakit.readers.latex.tokens import Environment, Group, Node, parse, source_text, too_deep
from sotakit.readers.latex.vocabulary import COLOURS, FLOATS, SET_FORMAT, STRUCTURAL, TABULARS

_STRUCTURAL_ENVIRONMENTS = frozenset({"document", "abstract", "thebibliography", *FLOATS, *TABULARS})
_CLOSED_BY_A_SECTION = frozenset({"abstract", "tikzpicture", "thebibliography", *FLOATS, *TABULARS})
_ACRONYM_USES = ("\\gls", "\\Gls", "\\glspl", "\\acrshort", "\\acrlong", "\\acrfull", "\\ac", "\\acs", "\\acp", "\\acf")
_INCLUDES = ("\\input", "\\include", "\\subfile", "\\import", "\\subimport", "\\@@input")
_FORMATS = ("\\thetable", "\\thefigure", "\\thesection", "\\thechapter", "\\@captype")
_STYLE_LOADERS = {"\\usepackage": ".sty", "\\RequirePackage": ".sty", "\\documentclass": ".cls", "\\LoadClass": ".cls"}
_CALL_COST, _RECURSION_COST = 4, 200  # in tokens; a macro that calls itself gets some 2,000 turns
_END_OF_FILE = "\\end of file"  # no source can spell a command with spaces


class Includes(Protocol):
    def include(self, name: str, beside: str) -> tuple[str, str] | None:
        """The path and text of an included file, or None when the source does not have it."""

    def side_file(self, name: str, beside: str) -> str | None:
        """The text of a bibliography, which has a limit of its own."""


class Expander:
    def __init__(self, includes: Includes, main: str, draft: Draft) -> None:
        self.includes = includes
        self.draft = draft
        self.files = [main]
        self.macros: dict[str, Macro] = {}
        self.environments: dict[str, tuple[Macro, Macro]] = {}
        self.acronyms: dict[str, list[Node]] = {}
        self.conditionals = Conditionals(self.macros)
        self.aliased: set[str] = set()
        self.databases: list[str] = []
        self.spent = 0
        self.depth = 0
        self.began = self.ended = self.in_style = False
        self.styles: set[str] = set()
        self.whites: set[str] = set()
        self.data = DataTables(self._text_of, self.expand, draft.warn)
        self.handlers: dict[str, Callable[[str, Stream], object]] = {
            **dict.fromkeys(
                ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand", "\\newrobustcmd",
                 "\\DeclareMathOperator"),
                self._newcommand,
            ),
            **dict.fromkeys(("\\def", "\\gdef", "\\edef", "\\xdef"), self._def),
            **dict.fromkeys(("\\NewDocumentCommand", "\\DeclareDocumentCommand"), self._document_command),
            **dict.fromkeys(("\\newenvironment", "\\renewenvironment"), self._newenvironment),
            **dict.fromkeys(_INCLUDES, self._include),
            **dict.fromkeys(_STYLE_LOADERS, self._use_styles),
            **dict.fromkeys(CHOICES, self.conditionals.choose),
            **dict.fromkeys(SWITCHES, self.conditionals.switch),
            **Arithmetic(self.expand, self._define).handlers,
            **dict.fromkeys(("\\definecolor", "\\colorlet"), self._define_colour),
            **dict.fromkeys(("\\csname", "\\csuse", "\\@nameuse"), self._named_command),
            **dict.fromkeys(("\\csdef", "\\csgdef", "\\@namedef"), self._define_by_name),
            **dict.fromkeys(self.data.handlers, self._data_table),
            "\\ctable": ctable,
            "\\expandafter": self._expandafter,
            **dict.fromkeys(("\\newacronym", "\\acrodef", "\\acro", "\\newacro"), self._define_acronym),
            **dict.fromkeys(_ACRONYM_USES, self._use_acronym),
            **dict.fromkeys(("\\bibliography", "\\addbibresource"), self._bibliography),
            "\\let": self._let,
            "\\newif": lambda _, stream: self.conditionals.declare(stream),
            "\\else": lambda _, stream: self.conditionals.skip_branch(stream, stop_at_else=False),
            "\\fi": lambda _, stream: None,
            "\\endinput": self._endinput,
            _END_OF_FILE: lambda _, stream: self.files.pop() if len(self.files) > 1 else None,
        }  # fmt: skip

    def expand(self, nodes: list[Node]) -> Group:
        self.depth += 1
        output = Output()
        stream = Stream(nodes)
        stack, macros, handlers = stream.stack, self.macros, self.handlers
        append = output.root.append
        while stack:
            node = stack.pop()
            if not isinstance(node, str):
                if self.depth + len(output.open) > limits.NESTING:
                    raise too_deep()
                if not node or (len(node) == 1 and isinstance(node[0], str) and node[0][0] != "\\"):
                    append(node)
                else:
                    self.depth += len(output.open)
                    append(self.expand(node))
                    self.depth -= len(output.open)
            elif node[0] != "\\":
                append(node)
            elif node in macros:
                self._call(node, macros[node], stream)
            elif node in handlers:
                handlers[node](node, stream)
            elif node in ("\\begin", "\\end"):
                self._environment(node, stream, output)
                append = output.current.append
            elif node == "\\section" and output.open:
                output.close(_CLOSED_BY_A_SECTION)
                append = output.current.append
                append(node)
            elif node in self.conditionals.setters:
                flag, value = self.conditionals.setters[node]
                self.conditionals.flags[flag] = value
            elif node[1:3] == "if" and is_conditional(node):
                self.conditionals.enter(node, stream)
            else:
                append(node)
                if self.whites and node in COLOURS and stack and source_text(stack[-1:]) in self.whites:
                    stack[-1] = Group(["white"])
        self.depth -= 1
        return output.root

    def _call(self, name: str, macro: Macro, stream: Stream) -> None:
        budget = min(limits.EXPANSION_PER_MACRO - macro.spent, limits.EXPANSION_PER_PAPER - self.spent)
        if budget > 0 and self.depth < limits.NESTING - 20:
            body = macro.call(stream)
            cost = (_RECURSION_COST if name in macro.body else _CALL_COST) + definitions.weight(body, budget)
            macro.spent += cost
            self.spent += cost
            if cost <= budget:
                stream.stack.extend(reversed(body))
                return
        macro.spent = limits.EXPANSION_PER_MACRO
        self.draft.warn(f"the macro {name[:40]} expands without end or past the budget, so it is left out")

    def _environment(self, command: str, stream: Stream, output: Output) -> None:
        name = source_text(stream.group())
        if name in self.environments:
            opening, closing = self.environments[name]
            self._call(name, closing if command == "\\end" else opening, stream)
        elif name == "document":
            self._document(command, stream, output)
        elif command == "\\end":
            output.end(name)
        elif self.depth + len(output.open) > limits.NESTING:
            raise too_deep()
        else:
            output.begin(name)

    def _document(self, command: str, stream: Stream, output: Output) -> None:
        if command == "\\begin":
            if not self.began:
                self.began = True
                output.open.clear()
                preamble = Environment("preamble")
                preamble += output.root
                output.root[:] = [preamble]
        else:
            self.ended = True
            self._endinput(command, stream)

    def _bibliography(self, _: str, stream: Stream) -> None:
        stream.option()
        self.databases += [name.strip() for name in source_text(stream.group()).split(",")[:20]]

    def _text_of(self, name: str) -> str | None:
        found = self.includes.include(name, self.files[-1])
        return found[1] if found else None

    def _data_table(self, command: str, stream: Stream) -> None:
        self._call(command, Macro(self.data.handlers[command](command, stream) or []), stream)

    def _use_styles(self, command: str, stream: Stream) -> None:
        options, names = source_text(stream.option()), source_text(stream.group())
        for name in (name.strip() for name in names.split(",")[:50]):
            if name not in styles.PUBLIC_STYLES:
                self._read_style(name + _STYLE_LOADERS[command])
        if command == "\\documentclass":
            stream.stack += [Group([f" {names} {options}"]), Group(["class"]), SET_FORMAT]

    def _read_style(self, name: str) -> None:
        """Takes the definitions of a style file that lies beside the source. Nothing in it is printed."""
        if name in self.styles or len(self.styles) >= limits.STYLE_FILES:
            return
        self.styles.add(name)
        if not (text := self._text_of(name)):
            return
        stream = Stream(parse(text))
        outer, self.in_style = self.in_style, True
        while stream.stack:
            node = stream.stack.pop()
            if not isinstance(node, str) or node[0] != "\\" or node in self.data.handlers:
                continue
            if node == "\\input":
                self._read_style(source_text(stream.group() or self._bare_file_name(stream)))
            elif node in self.conditionals.setters:
                flag, value = self.conditionals.setters[node]
                self.conditionals.flags[flag] = value
            elif node in self.handlers and node not in _INCLUDES:
                self.handlers[node](node, stream)
            elif is_conditional(node):
                self.conditionals.enter(node, stream)
        self.in_style = outer

    def _define_colour(self, command: str, stream: Stream) -> None:
        stream.option()
        name = source_text(stream.argument())
        model = source_text(stream.argument() if command == "\\definecolor" else stream.option())
        colour = source_text(stream.argument())
        if is_white(model, colour) or colour in self.whites:
            self.whites.add(name)
        else:
            self.whites.discard(name)

    def _named_command(self, command: str, stream: Stream) -> None:
        name = definitions.take_until(stream, "\\endcsname") if command == "\\csname" else stream.argument()
        if text := source_text(self.expand(name or [])):
            stream.stack.append("\\" + text if "\\" + text != _END_OF_FILE else "\\relax")

    def _define_by_name(self, command: str, stream: Stream) -> None:
        self._named_command(command, stream)
        self._def("\\def", stream)

    def _expandafter(self, _: str, stream: Stream) -> None:
        """Only a name that is being put together has to come first."""
        if stream.stack[-2:-1] == ["\\csname"]:
            first, command = stream.stack.pop(), stream.stack.pop()
            self._named_command(str(command), stream)
            stream.stack.append(first)

    def _endinput(self, _: str, stream: Stream) -> None:
        while stream.stack and stream.stack[-1] != _END_OF_FILE:
            stream.stack.pop()

    def _include(self, command: str, stream: Stream) -> None:
        stream.skip("*")
        argument = stream.group() or self._bare_file_name(stream)
        if command.endswith("import"):
            argument = Group([*argument, "/", *stream.argument()])
        name = source_text(self.expand(argument))
        found = self.includes.include(name, self.files[-1])
        if found is None:
            if name != "glyphtounicode":
                self.draft.warn(f"the included file {name[:100]!r} is not in the source's folder, so it is left out")
        elif found[0] in self.files or len(self.files) > limits.INCLUDE_DEPTH:
            self.draft.warn(f"{found[0]} includes itself or is nested too deeply; it is read once")
        else:
            text = found[1]
            if self.began and "\\documentclass" in text:
                text = text.partition("\\begin{document}")[2] or text
            self.files.append(found[0])
            self.data.note_written_files(text)
            stream.stack += [_END_OF_FILE, *reversed(parse(text))]

    @staticmethod
    def _bare_file_name(stream: Stream) -> Group:
        name = ""
        while stream.stack and isinstance(part := stream.stack[-1], str) and part[0] != "\\":
            stream.stack.pop()
            first, space, rest = (part if name else part.lstrip()).replace("\n", " ").partition(" ")
            name += first
            if space:
                stream.stack.append(" " + rest)
                break
        return Group([name] if name else [])

    def _define(self, name: str, macro: Macro) -> None:
        if self.in_style and (styles.is_known(name) or name in self.handlers):
            return
        if self.in_style and not styles.is_shorthand(macro, self.macros):
            return
        if name.startswith("\\") and name not in STRUCTURAL and name not in self.aliased:
            if name in self.macros:
                macro.spent = self.macros[name].spent
            self.macros[name] = definitions.simplified(macro)

    def _define_or_set_format(self, name: str, macro: Macro, stream: Stream) -> None:
        if name in _FORMATS:
            stream.stack += [Group([" " + source_text(macro.body)]), Group([name[1:]]), SET_FORMAT]
        else:
            self._define(name, macro)

    def _newcommand(self, command: str, stream: Stream) -> None:
        name, macro = definitions.read_newcommand(stream)
        if command != "\\providecommand" or name not in self.macros:
            self._define_or_set_format(name, macro, stream)

    def _def(self, command: str, stream: Stream) -> None:
        name, macro = definitions.read_def(stream)
        if command in ("\\edef", "\\xdef") and not macro.parameters:
            macro.body = [node for node in self.expand(macro.body) if not isinstance(node, Environment)]
        self._define_or_set_format(name, macro, stream)

    def _document_command(self, _: str, stream: Stream) -> None:
        self._define(*definitions.read_document_command(stream))

    def _newenvironment(self, _: str, stream: Stream) -> None:
        name, opening, closing = definitions.read_newenvironment(stream)
        if self.in_style and not all(styles.is_shorthand(macro, self.macros) for macro in (opening, closing)):
            return
        if name not in _STRUCTURAL_ENVIRONMENTS and not (self.in_style and name in styles.KNOWN_ENVIRONMENTS):
            self.environments[name] = (opening, closing)

    def _let(self, _: str, stream: Stream) -> None:
        name = source_text(stream.argument())
        target = source_text(stream.argument())
        if target == "=":
            target = source_text(stream.argument())
        if target in self.conditionals.flags:
            self.conditionals.flags[name] = self.conditionals.flags[target]
        elif target in self.macros:
            known = self.macros[target]
            self._define(name, Macro(known.body, known.parameters, known.prefix))
        elif target and target != name and (not self.in_style or styles.is_known(target)):
            # Papers save a built-in command in order to restyle it; running that would loop.
            self._define(name, Macro([target]))
            self.aliased.add(target)

    def _define_acronym(self, command: str, stream: Stream) -> None:
        stream.option()
        key = stream.argument()
        short = stream.argument() if command == "\\newacronym" else stream.option() or key
        stream.argument()
        self.acronyms[source_text(key)] = short

    def _use_acronym(self, command: str, stream: Stream) -> None:
        stream.skip("*")
        key = stream.argument()
        self._call(command, Macro(self.acronyms.get(source_text(key), key)), stream)
