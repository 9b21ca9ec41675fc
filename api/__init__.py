"""Thematic fit from parsed corpora."""
