"""Counts and vectors for other tools."""
