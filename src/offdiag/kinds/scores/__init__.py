"""One score for each item, and its thresholds."""
