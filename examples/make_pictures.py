"""Draws the pictures in docs/images from the examples here."""

from pathlib import Path

import offdiag as od

HERE = Path(__file__).parent
IMAGES = HERE.parent / "docs" / "images"

digits, orders = od.ConfusionMatrix.compute(data=HERE / "digits.csv"), HERE / "orders.csv"
payments = od.ThresholdSweep.compute("fraud", "old_score", data=HERE / "payments.csv").report(fp=5, fn=200)
linkage = od.LinkageSweep.compute("person", HERE / "people_pairs.csv", data=HERE / "people.csv", id="unique_id")
pictures = {
    "patients": (od.ConfusionMatrix.compute(data=HERE / "patients.csv", counts="count"), "matrix"),
    "digits": (digits, "matrix"),
    "classes": (digits, "classes"),
    "changes": (od.compare("actual", ["bayes", "svm"], data=HERE / "digit_models.csv"), "changes"),
    "weeks": (od.ConfusionMatrix.compute(data=orders, by="placed", every="week"), "groups"),
    "slices": (od.Slices.compute(data=orders), "slices"),
    "cost": (payments, "cost"),
    "roc": (payments, "roc"),
    "reliability": (payments, "reliability"),
    "clusters": (od.ContingencyTable.compute("actual", "ward", data=HERE / "digit_clusters.csv"), "table"),
    "linkage": (linkage, "goal"),
    "boxes": (od.BoxConfusion.compute(HERE / "street_truth.json", HERE / "street_detections.json"), "matrix"),
    "spans": (od.SpanConfusion.compute(data=HERE / "news.conll"), "matrix"),
    "masks": (od.ConfusionMatrix.from_masks(HERE / "tiles/truth", HERE / "tiles/predicted", ignore=255), "matrix"),
}
for name, (subject, kind) in pictures.items():
    subject.plot(kind=kind).figure.savefig(IMAGES / f"{name}.png", dpi=110)
