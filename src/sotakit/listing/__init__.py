"""Which numbers are a paper's own results, and which benchmarks they belong to."""
