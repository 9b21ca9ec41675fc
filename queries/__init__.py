"""One named function for each question put to the views."""
