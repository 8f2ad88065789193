"""Several labels for each item."""
