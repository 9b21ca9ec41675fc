"""Choosing stimuli that differ in thematic fit and are matched in everything else."""
