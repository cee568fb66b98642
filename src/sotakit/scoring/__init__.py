"""The official measures and whole-tuple F1 against gold tuples, and the measures against table labels."""
