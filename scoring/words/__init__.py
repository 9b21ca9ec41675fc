"""Matching the words that users type to the words of an index."""
