"""The parsed text that an index keeps beside its counts."""
