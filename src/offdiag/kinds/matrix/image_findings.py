"""The part of a report on masks that goes by image."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from offdiag.intervals.gaps import summary_of
from offdiag.intervals.picked import worst_first
from offdiag.kinds.matrix.analysis import Classification
from offdiag.metrics.request import Request
from offdiag.render.document import Block, Section, Table
from offdiag.reports import words

_WORST_SHOWN = 10


class ImageFindings:
    """An image's pixels are not independent, so its own values have no intervals."""

    def __init__(self, analysis: Classification, requests: Sequence[Request]) -> None:
        self.requests, self.images = requests, analysis.counted.group_names
        self.sizes, self.columns = analysis.group_sizes().tolist(), analysis.per_group(requests, None)
        self.order = worst_first(requests[0].metric, self.columns[0])
        self.summaries = list(map(summary_of, self.columns))

    def sections(self) -> list[Section]:
        called = words.group_names(self.images)

        def blocks(most: int | None) -> list[Block]:
            rows = [
                [
                    called[i],
                    words.amount(self.sizes[i]),
                    *(words.decimal(c[i].value) for c in self.columns),
                ]
                for i in self.order[:most]
            ]
            header = ["image", "pixels", *(request.title for request in self.requests)]
            means = [
                f"By image, {request.title} averages {words.decimal(found.mean)}, over the {found.groups:,} where it "
                "is defined."
                for request, found in zip(self.requests, self.summaries, strict=True)
            ]
            return [Table(header, rows, "l" + "r" * (len(header) - 1), sortable=True), *means]

        return [Section(blocks(_WORST_SHOWN), "The worst images", "Each image, worst first", partial(blocks, 2000))]

    def data(self) -> dict[str, Any]:
        return {
            "summaries": {r.name: found._asdict() for r, found in zip(self.requests, self.summaries, strict=True)},
            "groups": [
                {
                    "group": self.images[i],
                    "n": self.sizes[i],
                    "metrics": words.estimates_data(self.requests, (c[i] for c in self.columns)),
                }
                for i in self.order
            ],
        }
