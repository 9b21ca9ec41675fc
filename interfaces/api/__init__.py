"""`Index`, the Python interface."""
