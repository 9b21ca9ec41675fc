"""Importing counts that were made elsewhere."""
