"""Stimuli and human judgements: users' sheets and the published sets."""
