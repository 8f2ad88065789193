"""Pictures and notebook output, which everything with a report has."""

from typing import TYPE_CHECKING, Any, ClassVar

from offdiag.errors import InputError
from offdiag.reports.pictures import WITHOUT_INTERVALS, Normalize
from offdiag.reports.report import Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Shown:
    """Whatever has a `report` can be plotted, and shows itself in a notebook."""

    _usual_plot: ClassVar[str | None] = None
    """The picture that stands for the type; None is its report's first."""

    def _report(self, options: dict[str, Any]) -> Report:
        return self.report(**options)  # type: ignore[attr-defined, no-any-return]

    def _usual_in(self, report: Report) -> str | None:
        return self._usual_plot if self._usual_plot in report.plots else None

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: str | None = None,
        normalize: Normalize | None = None,
        most: int | None = None,
        minus: Any = None,
        cmap: Any = None,
        **options: Any,
    ) -> "Axes":
        """Draw with Matplotlib, and return the axes.

        Args:
            ax: Where to draw; without it, on a new pyplot figure that is sized to fit.
            kind: Which picture; `report().plots` lists those there are.
            normalize: Show each cell's share of its row ("actual"), its column ("predicted") or "all".
            most: How many classes, clusters, groups or models to draw at most; 20 if not set.
            minus: Another `ConfusionMatrix`, to draw this one's difference from.
            cmap: A Matplotlib colour map for the cells, or a pair of them for the right and the wrong ones.
            options: Those of `report`, such as `names=`, `metrics=` or `level=`.
        """
        plain = (kind or self._usual_plot) in WITHOUT_INTERVALS
        report = self._report({"level": None, **options} if plain else options)
        kind = kind or self._usual_in(report)
        return report.plot(ax, kind=kind, normalize=normalize, most=most, minus=minus, cmap=cmap)

    def _repr_html_(self) -> str | None:
        try:
            report = self._report({"level": None})
            return report._fragment(self._usual_in(report))
        except InputError:
            return None  # the notebook then shows the repr
