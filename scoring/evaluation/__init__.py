"""Comparing scores with human judgements."""
