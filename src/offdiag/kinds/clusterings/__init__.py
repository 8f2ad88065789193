"""Two clusterings of the same items."""
