"""A metric: one formula and its traits."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any, ClassVar, Protocol, TypeAlias, get_args, get_type_hints

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.metrics.scales import Scale
from offdiag.metrics.statistics import Binary, Matrix


class Statistic(Protocol):
    """What a formula can be given. Each kind of result takes the metrics that are annotated with its own."""

    applies_to: ClassVar[str]
    """The words for such a metric in the catalogue."""


@dataclass(frozen=True)
class Proportion:
    """A share of items: each item counts once in `whole`, and at most once in `part`.

    That makes it binomial, which is what its interval assumes. Any other ratio is a plain division.
    """

    part: Array
    whole: Array
    of: str = "items"
    """What `whole` counts, for "100 of 105 actual yes"; `{positive}` and `{negative}` name the classes."""
    undefined: str = "there are no items"


@dataclass(frozen=True)
class Mean:
    """Per-class values to be averaged. The evaluation step leaves out the undefined ones, and says so."""

    values: Array
    weights: Array | None = None
    forfeited: Array | None = None
    """Where the predictions made a value undefined, so that the worst one stands in."""


@dataclass(frozen=True, eq=False)
class OfItems:
    """A mean over the cells of a tally, or a fit that each cell pulls as it would a mean. It may be infinite."""

    values: Array
    mass: Array
    bias: Callable[[float], float] = lambda _: 0.0
    """How much too high it may be, given by how much the design multiplies variances."""
    unseen: float = 1
    """How far from the mean an item may lie that the sample lacks by luck."""
    reason: str | None = None
    follows_the_classes: bool = False
    """Whether it mostly goes by how common the classes are, in which subjects differ far more than in their errors."""

    @cached_property
    def mean(self) -> float:
        with np.errstate(all="ignore"):
            return float(np.einsum("i,i", self.values, self.mass) / self.mass.sum())

    @classmethod
    def added(cls, parts: Iterable[tuple[float, "OfItems"]]) -> "OfItems":
        """The sum of some shares of parts, which are held one at a time."""
        total, biases = None, []
        for share, part in parts:
            biases.append((share, part.bias))
            values = share * part.values if total is None else total.values + share * part.values
            total = cls(
                values,
                part.mass,
                unseen=max(part.unseen, total.unseen if total else 0),
                reason=(total and total.reason) or part.reason,
            )
        assert total is not None
        return replace(total, bias=lambda effect: sum(share * bias(effect) for share, bias in biases))


Outcome: TypeAlias = Array | Proportion | Mean | OfItems
Formula: TypeAlias = Callable[..., Outcome]
Range: TypeAlias = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Metric:
    """A formula with its traits. Call it on statistics to get its values, NaN where undefined."""

    formula: Formula
    bounds: Range
    best: float | None
    aliases: tuple[str, ...] = ()
    label: str | None = None
    undefined: str | None = None
    ordinal: bool = False
    uses_size: bool = False
    is_test: bool = False
    by_class: bool = False
    counts_pairs: bool = False
    scales: tuple[Scale, ...] = ()
    parameters: Mapping[str, Range | tuple[str, ...]] = field(default_factory=dict)
    arguments: Mapping[str, float | str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.formula.__name__

    @property
    def title(self) -> str:
        """The name as prose."""
        return self.label or self.name.replace("_", " ")

    @property
    def is_ours(self) -> bool:
        return str(self.formula.__module__).startswith("offdiag.")

    @property
    def worst(self) -> float | None:
        """The bound that is furthest from the best value; None if the metric only describes."""
        low, high = self.bounds
        if self.best is None:
            return None
        return high if self.best == low else low if self.best == high or self.best - low >= high - self.best else high

    @property
    def lower_is_better(self) -> bool:
        return self.best is not None and self.best <= self.bounds[0]

    @property
    def doc(self) -> str:
        return inspect.cleandoc(self.formula.__doc__ or "")

    @cached_property
    def _signature(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.formula).parameters.values())

    @cached_property
    def statistics(self) -> tuple[type[Statistic], ...]:
        """The types that the formula's first parameter is annotated with; `Binary` if it names no statistic."""
        written = SimpleNamespace(__annotations__={"first": self._signature[0].annotation})
        ours = {"Binary": Binary, "Matrix": Matrix}
        names = {**dict.fromkeys(("od", "offdiag"), SimpleNamespace(**ours)), **ours}
        try:
            hint = get_type_hints(written, names | getattr(inspect.unwrap(self.formula), "__globals__", {}))["first"]
        except (NameError, AttributeError, SyntaxError) as error:
            raise InputError(
                f"Annotate the first parameter of {self.name} as od.Binary or od.Matrix: {error}."
            ) from None
        return tuple(kind for kind in get_args(hint) or (hint,) if hasattr(kind, "applies_to")) or (Binary,)

    @cached_property
    def statistic(self) -> type[Statistic]:
        """The first of `statistics`, which decides what the metric is given where several would do."""
        return self.statistics[0]

    @property
    def takes(self) -> str:
        """The name of `statistic`, such as "Binary" or "Matrix"."""
        return self.statistic.__name__

    @property
    def is_of_classes(self) -> bool:
        """Whether it is a metric of a confusion matrix, or of one class against the rest."""
        return self.statistic is Binary or self.statistic is Matrix

    @property
    def is_concordance(self) -> bool:
        """Whether, with the arguments that it has, it is the share of pairs of items that the scores rank right."""
        return self.counts_pairs and all(self.defaults[name] == value for name, value in self.arguments.items())

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Each parameter's default; None if it has to be given."""
        return {p.name: None if p.default is p.empty else p.default for p in self._signature[1:]}

    def given(self, **arguments: float | str) -> "Metric":
        """This metric with some of its parameters set, such as `f_beta.given(beta=2)`."""
        for name, value in arguments.items():
            if name not in self.defaults:
                known = f"Its parameters are {listing(self.defaults)}." if self.defaults else "It has none."
                raise InputError(f"{self.name} has no parameter {name!r}. {known}")
            if name in self.parameters:
                _check_argument(f"{name} of {self.name}", value, self.parameters[name])
        return replace(self, arguments={**self.arguments, **arguments}) if arguments else self

    @np.errstate(all="ignore")
    def result(self, statistics: object, **arguments: float | str) -> Outcome:
        """What the formula returns, before any division or averaging."""
        return self._applied(statistics, arguments)

    @np.errstate(all="ignore")
    def __call__(self, statistics: object, **arguments: float | str) -> Array:
        return _values_of(self._applied(statistics, arguments))

    def _applied(self, statistics: object, arguments: dict[str, float | str]) -> Outcome:
        if self.arguments:
            arguments = {**self.arguments, **arguments}
        for name, default in self.defaults.items():
            if default is None and name not in arguments:
                raise InputError(f"{self.name} needs a value for {name}: ask for '{self.name}({name}=...)'.")
        return self.formula(statistics, **arguments)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Metric):
            return NotImplemented
        return self is other or (self.formula, self.bounds, self.arguments) == (
            other.formula,
            other.bounds,
            other.arguments,
        )

    def __hash__(self) -> int:
        return hash(self.formula)

    def __repr__(self) -> str:
        return f"<metric {self.name}>"


@np.errstate(all="ignore")
def values_of(result: Outcome) -> Array:
    """A formula's result as floats, with NaN for whatever is not finite, unless it is an infinite loss."""
    return _values_of(result)


def _values_of(result: Outcome) -> Array:
    if isinstance(result, OfItems):
        return np.array(result.mean)
    values: Any = result
    if isinstance(result, Proportion):
        values = np.divide(result.part, result.whole)
    elif isinstance(result, Mean):
        values = _mean_of_defined(result.values, result.weights)
        if result.forfeited is not None:  # an infinite worst value leaves no mean
            values = np.where((result.forfeited & np.isinf(result.values)).any(axis=-1), np.nan, values)
    if isinstance(values, float) or (type(values) is np.ndarray and not values.ndim):
        return np.array(values if math.isfinite(values) else math.nan, float)
    return np.where(np.isfinite(values), values, np.nan)


def _mean_of_defined(values: Array, weights: Array | None) -> Any:
    if weights is None and values.ndim == 1 and math.isfinite(total := np.add.reduce(values)):
        return total / len(values)
    defined = np.isfinite(values)
    weights = defined * (1.0 if weights is None else weights)
    return (np.where(defined, values, 0) * weights).sum(axis=-1) / weights.sum(axis=-1)


def _check_argument(subject: str, value: object, allowed: Range | tuple[str, ...]) -> None:
    low, high = allowed[0], allowed[-1]
    if isinstance(low, str) or isinstance(high, str):
        if value not in allowed:
            raise InputError(f"{subject} must be one of {listing(allowed)}, not {value!r}.")
    elif not (isinstance(value, int | float | np.number) and math.isfinite(value) and low <= value <= high):
        raise InputError(f"{subject} must be a number from {low:g} to {high:g}, not {value!r}.")


def metric(
    *,
    bounds: Range,
    best: float | None,
    aliases: tuple[str, ...] = (),
    label: str | None = None,
    undefined: str | None = None,
    ordinal: bool = False,
    uses_size: bool = False,
    is_test: bool = False,
    by_class: bool = False,
    counts_pairs: bool = False,
    scales: tuple[Scale, ...] = (),
    parameters: Mapping[str, Range | tuple[str, ...]] | None = None,
) -> Callable[[Formula], Metric]:
    """Turn a formula into a metric, which then has averages, intervals, groups and comparisons.

    The formula gets the four counts (`c.tp`, `c.fp`, `c.fn`, `c.tn`) as NumPy arrays, or a whole `Matrix`
    if its first parameter is annotated so. Where it divides by zero, the metric is undefined.

    Args:
        bounds: The lowest and highest possible values; either may be infinite.
        best: The bound that better predictions move towards; None if the metric only describes.
        aliases: Other names to look it up by, the best known first.
        label: Its name in prose, if that is not the function's name with spaces.
        undefined: Why it is undefined, for when no empty class or margin explains that.
        ordinal: Whether it depends on the order of the classes.
        uses_size: Whether it changes when every count is doubled.
        is_test: Whether it is a p-value or a standard error, which gets no interval.
        by_class: Whether it takes a whole `Matrix` to give each class a value, which it returns as a `Mean`.
        counts_pairs: Whether it is a ROC AUC or a mean of them, which has DeLong's interval.
        scales: Published verbal scales for its values.
        parameters: The range, or the choices, of each further parameter of the formula.
    """

    def decorate(formula: Formula) -> Metric:
        if inspect.isfunction(formula) and formula.__globals__.get(formula.__name__) is not formula:
            formula.__qualname__ += ".formula"  # the metric takes the function's name, and pickle looks it up by that
        traits = (label, undefined, ordinal, uses_size, is_test, by_class, counts_pairs, scales, parameters or {})
        return Metric(formula, bounds, best, aliases, *traits)

    return decorate
