"""Cutting the work into batches, and running them on cores or a cluster."""
