"""Which column plays which role, by the name given or by the usual names."""

import re
from collections.abc import Sequence
from pathlib import Path

from offdiag.errors import InputError, listing
from offdiag.sources.spellings import tidy

# Within a role, a name of an earlier tier wins over one of a later; two of one tier are ambiguous.
USUAL_NAMES = {
    "actual": (
        "actual truth true y_true gold obs observed reference ground_truth gt true_label labels_true label_true "
        "actual_label true_class actual_class gold_label ground_truth_label ground_truth_class true_id true_cluster",
        "label labels target class y expected",
        "y_test y_val y_valid test_label test_labels",
    ),
    "predicted": (
        "predicted pred y_pred prediction predictions preds y_hat predicted_label pred_label labels_pred "
        "label_pred predicted_class pred_class predicted_cluster pred_cluster",
        "estimate",
        "y_preds y_predict y_predicted y_test_pred y_pred_test",
    ),
}


IF_HEADERLESS = "If the first line is no header, pass --no-header (header=False of od.File)."

_IDS = {"id", "idx", "index", "key", "uid", "uuid", "guid", "file", "filename", "fname", "path", "image", "rowid"}


def squash(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", tidy(name).casefold()) or name


_TIERS = {role: [set(map(squash, tier.split())) for tier in tiers] for role, tiers in USUAL_NAMES.items()}


def usual_role(name: str) -> str | None:
    return next((role for role, tiers in _TIERS.items() if any(squash(name) in tier for tier in tiers)), None)


def plain_role(role: str) -> str:
    """A role without the place of its model, column or class: "by:1" is "by", and "scores 3:0" is "scores"."""
    return role.partition(":")[0].partition(" ")[0]


def option(role: str) -> str:
    """How to set a role, in Python and on the command line."""
    role = plain_role(role)
    flag = {"weights": "weight", "counts": "count"}.get(role, role)
    return f"--{flag} ({role}= in Python)"


def exclude_each_other(role: str, other: str) -> bool:
    """Whether one column in both roles is sure to be a mistake. Results by the actual class, for one, are not."""
    pair = {plain_role(role), plain_role(other)}
    return pair == {"weights", "counts"} or pair <= {"actual", "predicted", "score", "scores", "model", "counts"}


def stems(names: Sequence[str]) -> list[str]:
    """What stands for each file before the name of a column that several have."""
    short = [Path(name).name.partition(".")[0] for name in names]
    return short if len(set(short)) == len(short) else list(names)


def find_named(name: str, columns: Sequence[str], role: str) -> str:
    """The column called `name`; failing that, the only one that differs from it in case or punctuation."""
    for form in (str, tidy, squash):
        matches = [column for column in columns if form(column) == form(name)]
        if form is squash and f"{name}_1" in columns:  # DuckDB's name for the second of `label` and `Label`
            matches.append(f"{name}_1")
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"{name!r} could mean the columns {listing(matches)}. Give {option(role)} exactly.")
    raise InputError(f"There is no column {name!r} for {option(role)}. The columns are {listing(columns, 30)}.")


def find_usual(role: str, columns: Sequence[str]) -> str | None:
    """The column with a usual name for `role`, if there is one."""
    for tier in _TIERS[role]:
        matches = [column for column in columns if squash(column.rpartition(":")[2]) in tier]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"The {role} labels could be in {listing(matches)}. Choose one with {option(role)}.")
    return None


def is_named_like_an_id(name: str) -> bool:
    return squash(name) in _IDS or bool(re.search(r"(?:[\W_][iI]|[a-z]I)[dD]$", name))


def not_found(roles: Sequence[str], columns: Sequence[str]) -> str:
    return (
        f"No column has a usual name for the {' or the '.join(roles)} labels. "
        f"The columns are {listing(columns, 30)}. Choose with {' and '.join(map(option, roles))}."
    )
