"""Stimuli written as sentences: from a parse to the roles that are scored."""
