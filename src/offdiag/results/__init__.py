"""What every public type of result shares: scores, groups, comparisons, adding, saving and batches."""
