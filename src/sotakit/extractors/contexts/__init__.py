"""Contexts: what of a paper an LLM is shown, and how that is fitted into a budget of tokens."""

from sotakit.extractors.contexts.budget import Context, fit
from sotakit.extractors.contexts.definition import ContextDefinition, load_context
from sotakit.extractors.contexts.selection import Selection, select

__all__ = ["Context", "ContextDefinition", "Selection", "fit", "load_context", "select"]
