"""One class for each item, actual and predicted."""
