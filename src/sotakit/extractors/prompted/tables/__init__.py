"""Whole tables through an LLM: it labels their headers, and the numbers are copied from the paper."""
