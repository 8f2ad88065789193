"""Draws the pictures in docs/images from the examples here."""

from pathlib import Path

import offdiag as od

HERE = Path(__file__).parent
IMAGES = HERE.parent / "docs" / "images"

pictures = {
    "digits.png": od.ConfusionMatrix.compute(data=HERE / "digits.csv"),
    "clusters.png": od.ContingencyTable.compute("actual", "ward", data=HERE / "digit_clusters.csv"),
    "reliability.png": od.ThresholdSweep.compute("fraud", "old_score", data=HERE / "payments.csv"),
    "boxes.png": od.BoxConfusion.compute(HERE / "street_truth.json", HERE / "street_detections.json"),
    "spans.png": od.SpanConfusion.compute(data=HERE / "news.conll"),
    "masks.png": od.ConfusionMatrix.from_masks(HERE / "tiles/truth", HERE / "tiles/predicted", ignore=255),
}
for name, subject in pictures.items():
    subject.plot(kind="reliability" if name == "reliability.png" else None).figure.savefig(IMAGES / name, dpi=110)
