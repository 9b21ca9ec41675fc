"""Word vectors, from the counts or from a file."""
