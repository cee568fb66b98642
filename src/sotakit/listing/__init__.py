"""The listing model: which of a paper's numbers a curator would list, and on which benchmarks."""
