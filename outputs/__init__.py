"""Results as tables, reports and files for other tools."""
