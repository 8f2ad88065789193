"""How far a metric of binned scores can lie from that of the exact ones, whose order within each bin is lost."""

import numpy as np

from offdiag.metrics.curves import Curve
from offdiag.metrics.formulas.scores import average_precision
from offdiag.metrics.metric import Metric


def bounds_of(metric: Metric, curve: Curve, value: float) -> tuple[float, float]:
    """The exact curve lies between the two on which each bin has all its positives first, or all last."""
    fp, tp = np.repeat(curve.fp, 2), np.repeat(curve.tp, 2)
    values = [value, float(metric(Curve(fp[:-1], tp[1:]))), float(metric(Curve(fp[1:], tp[:-1])))]
    if metric == average_precision:
        values.append(_least_average_precision(curve))
    return float(np.nanmin(values)), float(np.nanmax(values))


def _least_average_precision(curve: Curve) -> float:
    """Positives that come last, one by one, each see a lower precision than they would as one tie."""
    found, wrong, before = np.diff(curve.tp), curve.fp[1:], curve.tp[:-1]
    lost = wrong * np.log1p(found / np.where(wrong > 0, before + wrong, 1))
    return float((found - lost).sum() / curve.positives)
