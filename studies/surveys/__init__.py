"""Reading the exports of survey platforms as sheets with one row for each rater and item."""
