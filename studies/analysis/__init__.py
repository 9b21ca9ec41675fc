"""Analysing the ratings of a study."""
