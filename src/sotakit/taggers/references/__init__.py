"""Splits the printed lines of a reference list into its entries."""
