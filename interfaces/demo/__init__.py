"""A small model-written corpus, and a tour of themafit on it."""
