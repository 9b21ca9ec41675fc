"""Reading corpus files into sentences."""
