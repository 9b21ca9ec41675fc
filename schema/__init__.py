"""The index on disk: its format, its tables and views, and the base errors."""
