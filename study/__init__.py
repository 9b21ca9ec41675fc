"""Designing and analysing a rating study."""
