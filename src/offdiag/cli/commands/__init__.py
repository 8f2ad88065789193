"""The commands: each turns its options into one call of the library."""

from offdiag.cli.commands import (
    boxes,
    clusters,
    compare,
    masks,
    merge,
    metrics,
    mistakes,
    report,
    sample_size,
    slices,
    spans,
    threshold,
)

ALL = (
    report.report,
    clusters.clusters,
    threshold.threshold,
    compare.compare,
    slices.slices,
    mistakes.mistakes,
    boxes.boxes,
    spans.spans,
    masks.masks,
    sample_size.sample_size,
    metrics.metrics,
    merge.merge,
)
