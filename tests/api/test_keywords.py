"""The public functions' keywords: visible, in step with the flags, and checked."""

import inspect
from dataclasses import fields

import pytest

import sotakit
from sotakit.api.keywords import ExtractKeywords
from sotakit.llm.options import TAGGING_OPTIONS, LLMOptions
from sotakit.training.entities.options import EntityOptions
from sotakit.training.llm.options import TuningOptions

FUNCTIONS = [name for name in sotakit.__all__ if inspect.isfunction(getattr(sotakit, name))]


def parameters(name):
    return inspect.signature(getattr(sotakit, name)).parameters


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_keyword_is_named_and_typed_and_an_unknown_one_is_refused(name):
    for parameter in parameters(name).values():
        assert parameter.kind is not parameter.VAR_KEYWORD and parameter.annotation is not parameter.empty
    with pytest.raises(TypeError, match=rf"^{name}\(\) got an unexpected keyword argument 'zzz'. It takes \w+"):
        getattr(sotakit, name)(zzz=1)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, LLMOptions) for name in ("extract", "dry_run", "context")),
        *((name, EntityOptions) for name in ("train_entities", "cross_validate_entities", "entity_learning_curve")),
        ("train_llm", TuningOptions),
    ],
)
def test_every_flag_is_a_keyword_with_the_same_default(name, options):
    defaults = {key: parameter.default for key, parameter in parameters(name).items()}
    assert {item.name: item.default for item in fields(options)}.items() <= defaults.items()


def test_the_overloads_of_extract_have_all_its_keywords():
    assert parameters("extract").keys() == {"inputs", "out", *ExtractKeywords.__annotations__}


def test_tag_takes_only_the_options_of_tagging():
    assert parameters("tag").keys() & {item.name for item in fields(LLMOptions)} == {*TAGGING_OPTIONS, "prompt"}


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("extract", "modle", "model"),
        ("extract", "allrows", "all_rows"),
        ("extract", "baseurl", "base_url"),
        ("score", "scoredonly", "scored_only"),
        ("boards", "datasets", "dataset"),
        ("train_llm", "epoch", "epochs"),
    ],
)
def test_a_wrong_keyword_names_the_nearest_right_one(name, typed, meant):
    with pytest.raises(TypeError, match=f"'{typed}'. Did you mean '{meant}'"):
        getattr(sotakit, name)("papers", **{typed: 1})
