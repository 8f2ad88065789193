"""Every type of result, by the name that saved files call it. Importing a type's module registers it."""

from importlib import import_module

from offdiag.results.result import KINDS

for module in (
    "matrix.models",
    "scores.models",
    "class_scores.result",
    "multilabel.result",
    "clusterings.models",
    "linkage.result",
    "boxes.result",
    "spans.result",
):
    import_module(f"offdiag.kinds.{module}")

__all__ = ["KINDS"]
