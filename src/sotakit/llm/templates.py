"""Prompt templates. They run in a sandbox, and a paper's text is only ever a value in them."""

import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, StrictUndefined, Template, TemplateSyntaxError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from sotakit.definitions import locate, nearest, read_text
from sotakit.errors import SotakitError
from sotakit.resources import shipped

ENDING = ".j2"
VARIABLES = ("context", "has_ids", "hints", "names", "examples")
_MOST_FILES = 50


def _tagged(text: str, tag: str) -> str:
    """`text` between tags that nothing inside it can close."""
    inside = re.sub(rf"(?i)<(/?{re.escape(tag)}\s*)>", r"‹\1›", text)
    return f"<{tag}>\n{inside}\n</{tag}>"


def _environment(sources: dict[str, str]) -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        loader=DictLoader(sources), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters["tagged"] = _tagged
    return environment


@lru_cache(maxsize=32)
def _compiled(sources: tuple[tuple[str, str], ...]) -> Template:
    return _environment(dict(sources)).get_template(sources[0][0])


def _included(name: str | None, prompt: Path) -> Path:
    """Beside the prompt or among the shipped ones, and nowhere else."""
    if name and name == Path(name).name:
        for path in (prompt.parent / name, shipped("prompts", name)):
            if path.is_file():
                return path
    raise SotakitError(f"{prompt}: includes {name!r}, which is not beside it or in prompts/. Give a plain file name.")


@dataclass(frozen=True, slots=True)
class Prompt:
    """Holds its own text, so that a file edited during a run changes nothing."""

    path: Path
    sources: tuple[tuple[str, str], ...]  # its own first, then the files that it includes
    variables: frozenset[str]

    @classmethod
    def load(cls, given: str | Path, variables: tuple[str, ...] = VARIABLES) -> "Prompt":
        path = given if isinstance(given, Path) else locate(given, "prompts", ENDING)
        sources: dict[str, str] = {}
        used: set[str] = set()
        waiting = [path]
        while waiting and len(sources) < _MOST_FILES:
            file = waiting.pop()
            if file.name in sources:
                continue
            sources[file.name] = read_text(file)
            try:
                tree = _environment({}).parse(sources[file.name])
                used |= meta.find_undeclared_variables(tree)
            except (TemplateSyntaxError, RecursionError) as error:
                line = getattr(error, "lineno", 1)
                raise SotakitError(f"{file}: line {line} is not valid jinja2 ({error}). Correct it.") from error
            waiting += [_included(name, path) for name in meta.find_referenced_templates(tree)]
        if variables[0] not in used:
            slip = next((name for name in sorted(used - set(variables)) if nearest(name, variables[:1])), None)
            cause = f"has {slip!r} for" if slip else "never shows"
            raise SotakitError(f"{path}: {cause} {{{{ {variables[0]} }}}}. Add that where the text should stand.")
        return cls(path, tuple(sources.items()), frozenset(used))

    @property
    def labels_tables(self) -> bool:
        """Whether it asks for the labels of tables, and not for a list of results."""
        return "tables" in self.variables

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(ascii([text for _, text in self.sources]).encode()).hexdigest()

    def render(self, **values: Any) -> str:
        try:
            return _compiled(self.sources).render(values).strip()
        except Exception as error:  # a template can raise whatever Python can
            raise SotakitError(
                f"{self.path}: cannot be rendered ({error}). Correct it; its variables are {', '.join(values)}."
            ) from error
