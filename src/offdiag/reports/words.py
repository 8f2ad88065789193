"""How numbers, labels and estimates are written in every report."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from offdiag.errors import plural
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.gaps import Gap
from offdiag.intervals.trends import Trend
from offdiag.labels.set_aside import RowsAside
from offdiag.metrics.metric import Metric
from offdiag.metrics.request import Request
from offdiag.render.document import Caution, Named
from offdiag.sources.roles import plain_role
from offdiag.sources.source import Origin
from offdiag.sources.spellings import number_in

_LONGEST_LABEL = 60


def decimal(value: float, signed: bool = False) -> str:
    """Three decimals, or as many more as keep a value that is not 0 or 1 from looking so."""
    if math.isnan(value):
        return "undefined"
    sign = "+" if signed and value else ""
    if math.isinf(value):
        return f"{'-' if value < 0 else sign}infinite"
    if abs(value) >= 1000:
        return f"{value:{sign},.0f}" if abs(value) < 1e19 else f"{value:{sign}.3g}"
    if 0 < abs(value) < 0.001:
        return f"{value:{sign}.2g}"
    places = 3
    while places < 12 and abs(value) != 1 and abs(round(value, places)) == 1:
        places += 1
    return f"{value + 0.0:{sign}.{places}f}"


def amount(count: float) -> str:
    """A count, or a sum of weights."""
    if isinstance(count, int):
        return f"{count:,}"
    return f"{count:,.0f}" if count >= 100_000 else f"{count:,.6g}"


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def threshold(value: float) -> str:
    return repr(value).removesuffix(".0")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def paragraphs(metric: Metric) -> list[str]:
    """A metric's meaning, its formula and its source."""
    return [" ".join(part.split()) for part in re.split(r"\n\n|\n(?=Formula:|Source:)", metric.doc)]


def meanings(
    requests: Iterable[Request], title: Callable[[Request], str] = attrgetter("title")
) -> dict[str, list[str]]:
    return {title(request): paragraphs(request.metric) for request in requests if request.metric.doc}


def p_value(value: float) -> str:
    return "p < 1e-300" if value < 1e-300 else f"p = {value:.2g}"


def span(estimate: Estimate, signed: bool = False) -> str:
    return "" if math.isnan(estimate.low) else f"{decimal(estimate.low, signed)} to {decimal(estimate.high, signed)}"


def interval_heading(confidence: Confidence | None) -> str:
    return f"{confidence.level * 100:g}% interval" if confidence else ""


def headline(request: Request, estimate: Estimate, confidence: Confidence | None, more: str = "") -> str:
    """One metric as a sentence."""
    if math.isnan(estimate.value):
        return f"{capital(request.title)} is undefined: {estimate.reason}."
    interval = f" ({interval_heading(confidence)} {ends})" if (ends := span(estimate)) else ""
    return f"{capital(request.title)} is {decimal(estimate.value)}{interval}{more}."


def shown(label: Any) -> str:
    """A label as typed, but quoted if it would be invisible, and cut if it is a whole paragraph."""
    if isinstance(label, tuple):
        return ", ".join(map(shown, label))
    text = str(label)
    if len(text) > _LONGEST_LABEL:
        text = f"{text[: _LONGEST_LABEL - 23]}...{text[-20:]}"
    return text if text and text == text.strip() else f'"{text}"'


def display_names(labels: Sequence[Any], names: Mapping[Any, str]) -> dict[Any, str]:
    """What to call each label. Classes that share a name keep their ids, and stay apart."""
    called = {label: shown(names.get(label, label)) for label in labels}
    uses = Counter(called.values())
    return {
        label: Named(name if uses[name] == 1 else f"{name} ({shown(label) if label in names else f'#{place}'})")
        for place, (label, name) in enumerate(called.items(), 1)
    }


def as_name(name: str) -> str:
    """In a sentence, where a number would read as a count."""
    return f'"{name}"' if number_in(name) is not None else name


def group_names(names: Sequence[Any]) -> list[Named]:
    return [Named(name, "group") for name in display_names(names, {}).values()]


def joined(parts: Iterable[str], most: int = 5) -> str:
    """`a, b and c`."""
    listed = list(parts)
    if len(listed) > most:
        listed[most:] = [f"{len(listed) - most:,} more"]
    return " and ".join([", ".join(listed[:-1]), listed[-1]]) if len(listed) > 1 else "".join(listed)


def items(analysis: Analysis, noun: str = "item") -> str:
    """How much was counted."""
    counted = plural(analysis.item_count, noun)
    if not analysis.design.is_weighted:
        return counted
    total = amount(float(analysis.n))
    return f"{counted} of total weight {total}" if analysis.design.has_known_size else f"a total of {total}"


def only_predicted(names: Iterable[str]) -> Caution:
    return Caution(
        f"Only ever predicted, never actual: {joined(names)}. "
        'If a label means "no answer", name it with --abstain (abstain= in Python).'
    )


def of_origin(origin: Origin) -> str:
    return f" of {origin.name}" if origin.name else ""


def provenance(origin: Origin, set_aside: RowsAside, kept: int, row: str) -> list[str]:
    """Sentences on which columns were read, and on every row that was not counted."""
    roles: dict[str, list[str]] = {}
    for role, column in origin.columns.items():
        roles.setdefault(plain_role(role), []).append(f'"{shown(column)}"')
    lines = []
    if roles:
        lines.append("Columns: " + ", ".join(f"{role} = {joined(names, 3)}" for role, names in roles.items()) + ".")
    reasons = {"missing": "with a missing value", "ignored": "ignored", "abstained": "abstained"}
    counts = {reasons[reason]: count for reason, count in set_aside.counts().items() if count}
    if counts:
        listed = joined(f"{plural(count, row)} {reason}" for reason, count in counts.items())
        lines.append(f"Set aside, of {kept + sum(counts.values()):,}: {listed}.")
    return [*lines, *origin.notes]


def estimate_data(estimate: Estimate) -> dict[str, Any]:
    found: dict[str, Any] = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    if estimate.method:
        found["method"] = estimate.method
    if estimate.denominator is not None and estimate.numerator is not None:
        for name, count in (("numerator", estimate.numerator), ("denominator", estimate.denominator)):
            found[name] = int(count) if count.is_integer() else count
    if estimate.reason:
        found["reason"] = estimate.reason
    if isinstance(estimate, Trend):
        found |= {"p_value": estimate.p_value, "start": estimate.start, "end": estimate.end}
    if isinstance(estimate, Gap):
        found |= {"highest": estimate.highest, "lowest": estimate.lowest}
    return found


def estimates_data(of: Iterable[Request | str], estimates: Iterable[Estimate]) -> dict[str, Any]:
    names = (name if isinstance(name, str) else name.name for name in of)
    return {name: estimate_data(estimate) for name, estimate in zip(names, estimates, strict=True)}
