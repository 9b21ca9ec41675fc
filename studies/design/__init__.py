"""Choosing the items of a rating study."""
