"""A value with its interval, and the settings that intervals are made under."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, get_args

import numpy as np

from offdiag.errors import InputError, listing
from offdiag.options import Method


@dataclass(frozen=True)
class Estimate:
    """A metric's value and its confidence interval. What is undefined is NaN, and `reason` says why."""

    value: float
    low: float = math.nan
    high: float = math.nan
    method: str | None = None
    """How the interval was made: "wilson", "exact", "dirichlet", "jackknife", ...; None if there is none."""
    reason: str | None = None
    """Why the value or its interval is undefined, or which classes an average leaves out."""
    numerator: float | None = None
    denominator: float | None = None
    """For a share of items, the two counts behind it."""
    counts_what: str | None = None

    def reaching(self, shift: float, bounds: tuple[float, float], why: str) -> "Estimate":
        """With an interval that also holds the same one moved by `shift`."""
        low, high = np.clip([self.low + min(shift, 0), self.high + max(shift, 0)], *bounds).tolist()
        return replace(self, low=low, high=high, method=f"{self.method}, {why}")

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        """A format such as `.3f` is applied to the value."""
        return format(self.value, spec) if spec else repr(self)

    def __repr__(self) -> str:
        reason = f", reason={self.reason!r}" if self.reason else ""
        numbers = f"value={self.value:.6g}, low={self.low:.6g}, high={self.high:.6g}"
        return f"Estimate({numbers}, method={self.method!r}{reason})"


class Ends(NamedTuple):
    """An interval for each of a batch of tables, or for one."""

    low: Any
    high: Any
    method: Any
    """Its name, or an array with each table's."""
    is_biased: Any = False
    """Where the value is so far off, in samples of this size, that the interval cannot be trusted."""

    def no_narrower_than(self, other: "Ends") -> "Ends":
        return self._replace(low=np.minimum(self.low, other.low), high=np.maximum(self.high, other.high))

    def stretched(self, change: float) -> "Ends":
        """With the end on the side of a change moved out by it."""
        return self._replace(low=self.low + min(change, 0), high=self.high + max(change, 0))

    def around(self, values: Any, bounds: tuple[float, float]) -> "Ends":
        """The interval made to hold its value, and to stay within the bounds; NaN where it is biased."""
        low, high = np.maximum(self.low, bounds[0]), np.minimum(self.high, bounds[1])
        low, high = (
            np.where(self.is_biased, np.nan, end) for end in (np.minimum(low, values), np.maximum(high, values))
        )
        return self._replace(low=low, high=high)


@dataclass(frozen=True)
class Confidence:
    """How an interval is to be made."""

    level: float = 0.95
    method: Method | None = None
    """The method that was asked for, if any was."""
    seed: int = 0

    def __post_init__(self) -> None:
        if not (isinstance(self.level, float) and 0 < self.level < 1):
            raise InputError(f"level must lie between 0 and 1, such as 0.95, not {self.level!r}.")
        if self.method not in (None, *get_args(Method)):
            raise InputError(f"method must be one of {listing(get_args(Method))}, not {self.method!r}.")
        if not (hasattr(self.seed, "__index__") and self.seed >= 0):
            raise InputError(f"seed must be a whole number from 0 up, not {self.seed!r}.")

    @classmethod
    def optional(cls, level: float | None, method: Method | None = None, seed: int = 0) -> "Confidence | None":
        return None if level is None else cls(level, method, seed)

    @property
    def is_binomial(self) -> bool:
        """Whether a method was asked for that only a share of independent items can have."""
        return self.method in ("wilson", "exact")

    def for_family(self, size: int) -> "Confidence":
        """The level at which each of several intervals must hold for all to hold at this one, after Bonferroni."""
        return replace(self, level=1 - max((1 - self.level) / size, 1e-15))

    @property
    def tail(self) -> float:
        return (1 - self.level) / 2

    @property
    def z(self) -> float:
        from statistics import NormalDist

        return -NormalDist().inv_cdf(self.tail)

    def t(self, freedom: Any) -> Any:
        """Student's quantile. Fisher's series is good to 0.3% from 3 degrees of freedom, and spares loading SciPy."""
        z, freedom = self.z, np.fmin(freedom, 1e15)
        if z < 2.6 and np.min(freedom, initial=np.inf) >= 3:
            terms = (
                (z**3 + z) / 4,
                (5 * z**5 + 16 * z**3 + 3 * z) / 96,
                (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
                (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
            )
            return z + sum(term / freedom**power for power, term in enumerate(terms, 1))
        from scipy.special import stdtrit

        return -stdtrit(freedom, self.tail)
