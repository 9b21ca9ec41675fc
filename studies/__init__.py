"""Running studies: reproducing papers, choosing stimuli and analysing ratings."""
