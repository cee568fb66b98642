"""Rebuilds the shipped models. This is the only package that imports a boosting library."""
