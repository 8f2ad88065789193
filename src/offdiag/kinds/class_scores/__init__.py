"""A score for each item and class."""
