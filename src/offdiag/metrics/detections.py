"""What the formulas for detected boxes see."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from offdiag.arrays import Array

Size: TypeAlias = Literal["all", "small", "medium", "large"]

IOUS = np.linspace(0.5, 0.95, 10)
"""COCO's thresholds of overlap."""


class Detections(ABC):
    """Scored boxes, matched with the true ones under each of `IOUS`."""

    applies_to: ClassVar[str] = "detected boxes, as the mean over classes or for one class"

    @abstractmethod
    def average_precisions(self, size: Size) -> Array:
        """As (classes, IoUs), with NaN for a class that has no true box of that size."""

    @abstractmethod
    def recalls(self, size: Size, most: int) -> Array:
        """The same for the share that is found by the `most` best detections of each class in each image."""
