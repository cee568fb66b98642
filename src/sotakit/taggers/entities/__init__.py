"""Scholarly entities in running text."""
