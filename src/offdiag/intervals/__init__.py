"""From metrics to estimates: the design of a sample, the one estimator, and its methods."""
