"""Leaderboards across papers, from the findings of runs."""
