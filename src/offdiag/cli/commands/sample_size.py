"""`offdiag sample-size`."""

from typing import Annotated

from cyclopts import Parameter

import offdiag as od
from offdiag.cli.options import CHOICE, option


def sample_size(
    metric: Annotated[str, Parameter(help="A share of items, such as accuracy, recall, specificity or precision.")],
    /,
    *,
    expected: Annotated[float, option(CHOICE, "Its value, as well as you can guess it.")],
    margin: Annotated[float | None, option(CHOICE, "How far the interval may reach on each side.")] = None,
    limit: Annotated[float | None, option(CHOICE, "In place of a margin, what the nearer end must clear.")] = None,
    prevalence: Annotated[
        float | None, option(CHOICE, "The share of positives; for precision and NPV, of predicted ones.")
    ] = None,
    level: Annotated[float, option(CHOICE, "The interval's confidence level; 0.95 if not set.")] = 0.95,
    power: Annotated[float | None, option(CHOICE, "With --limit, the chance of clearing it; 0.8 if not set.")] = None,
) -> None:
    """Print how many items it takes to measure a share within a margin, or to pass a gate."""
    print(
        od.sample_size(
            metric, expected=expected, margin=margin, limit=limit, prevalence=prevalence, level=level, power=power
        )
    )
