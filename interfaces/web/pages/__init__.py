"""A module for each page. A page is a form; its results are parts, fetched one by one."""
