"""Experiments on runs: sweeps that make them, comparisons of them, and ensembles of them."""
