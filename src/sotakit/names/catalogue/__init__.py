"""Benchmark names, their aliases and their usual scores."""

from sotakit.names.catalogue.benchmarks import FIELDS, Benchmark, Catalogue, Field, Names, Triple

__all__ = ["FIELDS", "Benchmark", "Catalogue", "Field", "Names", "Triple"]
