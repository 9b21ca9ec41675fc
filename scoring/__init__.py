"""Vectors, prototypes, composition and metrics. No SQL, no printing."""
