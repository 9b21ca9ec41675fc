"""Reading users' tables, from files or from memory."""
