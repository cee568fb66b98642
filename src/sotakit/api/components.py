"""The reader, the extractor and the backend that a user may write, and what checks them."""

from __future__ import annotations

import json
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

from sotakit.errors import PaperFailure, SotakitError, UnreadablePaper
from sotakit.llm.calls import Reply, Request
from sotakit.paper import Paper


@dataclass(frozen=True)
class ClaimedResult:
    """What an `Extractor` says that a paper reports. Its score is kept only if the paper prints it."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "coerce_numbers_to_str": True, "revalidate_instances": "always"}

    task: str
    dataset: str
    metric: str
    score: str | None
    model: str | None = None


class Component(Protocol):
    def identity(self) -> Mapping[str, Any]:
        """Whatever changes its answers, as JSON values. Stored answers are reused only while this stays the same."""


class Reader(Component, Protocol):
    """Reads a format that sotakit does not, or reads one in another way."""

    @property
    def endings(self) -> Sequence[str]:
        """Those of the files that it is given from a folder, such as `(".docx",)`."""

    def read(self, path: Path, /) -> Paper | str:
        """The paper, or its text as Markdown, HTML, LaTeX or any other format that sotakit reads."""


class Extractor(Component, Protocol):
    """Takes the place of the embedded extractor or an LLM."""

    def extract(self, paper: Paper, /) -> Iterable[ClaimedResult | Mapping[str, Any]]:
        """Nothing, if the paper has no results. A failure is raised."""


class Backend(Component, Protocol):
    """Takes the place of a server: it gets sotakit's prompt, and gives a model's reply."""

    def complete(self, request: Request, /) -> Reply | str:
        """The model's answer to `request.messages`. A failure is raised."""


def _identity_of(component: Any, keyword: str, *members: str) -> dict[str, Any]:
    kind = type(component)
    if isinstance(component, type):
        raise TypeError(f"{keyword}= is the class {component.__name__}. Give an instance: {component.__name__}().")
    if missing := [name for name in (*members, "identity") if not hasattr(component, name)]:
        raise TypeError(
            f"{keyword}= is a {kind.__name__}, which has no {' or '.join(missing)}. "
            f"Give an object with the members of sotakit.{keyword.title()}."
        )
    identity = component.identity()
    try:  # as it will be read back from run.json, where a tuple is a list
        stored = json.loads(json.dumps({**identity}, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"{kind.__name__}.identity() must return a dict of JSON values, such as {{'version': 1}} ({error})."
        ) from error
    return {"class": kind.__qualname__, "identity": stored}


@contextmanager
def _failing_one_paper(component: object, failure: type[PaperFailure] = PaperFailure) -> Iterator[None]:
    """A run keeps only the message of a failure, so that says where the error was raised."""
    try:
        yield
    except SotakitError:
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}, line {place.lineno}"
        raise failure(f"{type(component).__name__} raised {error!r:.300} in {where}.") from error


def _wrong_type(component: object, method: str, returned: object, wanted: str) -> SotakitError:
    return SotakitError(f"{type(component).__name__}.{method}() returned {returned!r:.100}. It must return {wanted}.")


class CheckedReader:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.identity = reader, _identity_of(reader, "reader", "read", "endings")
        endings = [reader.endings] if isinstance(reader.endings, str) else reader.endings
        self.endings = tuple("." + ending.lower().lstrip("*.") for ending in endings)

    def __call__(self, path: Path) -> Paper | str:
        with _failing_one_paper(self.reader, UnreadablePaper):
            read = self.reader.read(path)
        if not isinstance(read, Paper | str):
            raise _wrong_type(self.reader, "read", read, "a Paper or a string")
        return read


class CheckedExtractor:
    def __init__(self, extractor: Extractor) -> None:
        self.extractor, self.identity = extractor, _identity_of(extractor, "extractor", "extract")

    def __call__(self, paper: Paper) -> list[dict[str, Any]]:
        from pydantic import TypeAdapter, ValidationError

        with _failing_one_paper(self.extractor):
            returned: object = self.extractor.extract(paper)
            if isinstance(returned, Iterable) and not isinstance(returned, str | Mapping):
                returned = list(returned)
        try:
            return [vars(claim) for claim in TypeAdapter(list[ClaimedResult]).validate_python(returned)]
        except ValidationError as error:
            fault = error.errors()[0]
            cause = ": ".join([*map(str, fault["loc"][1:]), fault["msg"]])
            raise _wrong_type(self.extractor, "extract", returned, f"a list of ClaimedResult ({cause})") from error


class CheckedBackend:
    """The user's backend as an `llm.calls.Backend`. The user opened it, so it is not closed."""

    def __init__(self, backend: Backend, model: object) -> None:
        self.backend, self.model = backend, str(model or type(backend).__name__)
        self._identity = _identity_of(backend, "backend", "complete") | {"model": self.model}

    def identity(self) -> dict[str, Any]:
        return self._identity

    def complete(self, request: Request) -> Reply:
        with _failing_one_paper(self.backend):
            reply = self.backend.complete(request)
        if not isinstance(reply, Reply | str):
            raise _wrong_type(self.backend, "complete", reply, "a Reply or a string")
        return Reply(reply, "stop") if isinstance(reply, str) else reply

    def close(self) -> None:
        pass
