"""The commands: each turns its options into one call of the library."""

from offdiag.cli.commands import clusters, compare, merge, metrics, report, sample_size, threshold

ALL = (
    report.report,
    clusters.clusters,
    threshold.threshold,
    compare.compare,
    sample_size.sample_size,
    metrics.metrics,
    merge.merge,
)
