"""The dicts that the public functions return, with their keys as typed attributes."""

from collections.abc import Iterable, Mapping
from functools import cache
from types import UnionType
from typing import TYPE_CHECKING, Any, Self, TypeVar, get_args, get_origin, get_type_hints

from sotakit.paper.notebook import records_table


class Record(dict[str, Any]):
    """A dict whose keys are also attributes. An attribute has an underscore where its key has a space."""

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> Self:
        """Values that the class annotates as records become records too."""
        nested = _nested_types(cls)
        return cls({key: _typed(value, nested[key]) if key in nested else value for key, value in data.items()})

    if not TYPE_CHECKING:  # so that a type checker knows only the attributes that a subclass declares

        def __getattr__(self, name: str) -> Any:
            for key in (name, name.replace("_", " ")):
                if key in self:
                    return self[key]
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}", name=name, obj=self)

    def __setattr__(self, name: str, value: Any) -> None:
        spaced = name.replace("_", " ")
        self[spaced if spaced in self else name] = value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(key.replace(" ", "_") for key in self)]

    def _repr_html_(self) -> str:
        return records_table([{"name": key, "value": value} for key, value in self.items()])


R = TypeVar("R", bound=Record)


class Records(list[R]):
    """A list of records, which a notebook shows as a table."""

    @classmethod
    def of(cls, kind: type[R], items: Iterable[Mapping[str, Any]]) -> "Records[R]":
        _dump_as_plain_yaml()
        return cls(map(kind.of, items))

    def _repr_html_(self) -> str:
        return records_table(self)


@cache
def _dump_as_plain_yaml() -> None:
    """PyYAML refuses subclasses of dict and list, and programs written for plain ones may dump them."""
    from yaml.representer import Representer, SafeRepresenter

    for representer in (SafeRepresenter, Representer):
        representer.add_multi_representer(Record, SafeRepresenter.represent_dict)
        representer.add_multi_representer(Records, SafeRepresenter.represent_list)


def _holds_records(hint: Any) -> bool:
    return (isinstance(hint, type) and issubclass(hint, Record)) or any(map(_holds_records, get_args(hint)))


@cache
def _nested_types(kind: type) -> dict[str, Any]:
    _dump_as_plain_yaml()
    return {name: hint for name, hint in get_type_hints(kind).items() if _holds_records(hint)}


def _typed(value: Any, hint: Any) -> Any:
    """`hint` is a record's class, or `Records`, a dict or an optional value of such."""
    origin, arguments = get_origin(hint), get_args(hint)
    if value is None:
        return None
    if origin is UnionType:
        return _typed(value, arguments[0])
    if origin is Records:
        return Records.of(arguments[0], value)
    if origin is dict:
        return {key: _typed(item, arguments[1]) for key, item in value.items()}
    return hint.of(value)
