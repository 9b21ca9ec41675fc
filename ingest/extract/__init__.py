"""Finding the words and relations that are counted in parsed sentences."""
