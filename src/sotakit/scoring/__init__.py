"""The official measures, whole-tuple F1, and the annotation files that they compare."""
