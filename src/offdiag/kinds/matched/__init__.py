"""What boxes and spans share: regions are matched, and what follows is a confusion matrix with a background."""
