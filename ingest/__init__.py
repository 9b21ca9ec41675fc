"""From corpus files to committed counts."""
