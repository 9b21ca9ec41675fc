"""Thematic fit from a neural language model, alone and combined with the corpus's counts."""
