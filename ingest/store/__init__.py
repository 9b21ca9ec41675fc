"""Writing counts into an index, and changing what it holds."""
