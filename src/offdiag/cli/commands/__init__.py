"""The commands: each turns its options into one call of the library."""

from offdiag.cli.commands import boxes, clusters, compare, masks, merge, metrics, report, sample_size, spans, threshold

ALL = (
    report.report,
    clusters.clusters,
    threshold.threshold,
    compare.compare,
    boxes.boxes,
    spans.spans,
    masks.masks,
    sample_size.sample_size,
    metrics.metrics,
    merge.merge,
)
