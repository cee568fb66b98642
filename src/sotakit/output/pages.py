"""Renders the HTML and SVG templates. Every value is escaped."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sotakit.output.text import harmless


@cache
def _environment() -> Environment:
    loader = PackageLoader("sotakit.output")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)


def render(template: str, **values: Any) -> str:
    return harmless(_environment().get_template(template).render(values)) + "\n"


def asset(name: str) -> str:
    """A script beside the templates, as it is."""
    return files("sotakit.output").joinpath("templates", name).read_text(encoding="utf-8")
