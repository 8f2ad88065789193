"""The content of older versions of the format, rewritten as the current one has it."""

from typing import Any

from offdiag.inputs.set_aside import REASONS


def migrated(kind: str, content: Any, version: int) -> Any:
    if version > 1:
        return content
    if kind == "ranking":
        return {"clusterings": {name: _from_version_1(each) for name, each in content["clusterings"].items()}}
    # Version 1 took every score as it was.
    return _from_version_1(content) | ({"scale": "raw"} if kind == "class_scores" else {})


def _from_version_1(content: Any) -> Any:
    new = {**content, "ignored": []}
    if "classes" in content:
        new["classes"] = {**content["classes"], "outside": int(content["classes"]["last_is_abstention"])}
    if content.get("grouped"):
        new["grouped"] = _from_version_1(content["grouped"])
    if "set_aside" in content:
        new |= {"set_aside": _set_aside(content), "keeps_spellings": False}
    return new


def _set_aside(content: Any) -> Any:
    """Version 1 counted the rows that were set aside, but kept neither their weights nor their groups."""
    reasons = [reason for reason in REASONS if content["set_aside"][reason]]
    if not reasons:
        return None
    unknown = None if content.get("tally", content).get("weights") is None else [{"float": "nan"}] * len(reasons)
    return {
        "keys": {
            "reason": {"levels": reasons, "codes": list(range(len(reasons)))},
            "silent": {"levels": [None, [0]], "codes": [int(reason == "abstained") for reason in reasons]},
        },
        "rows": [content["set_aside"][reason] for reason in reasons],
        "weights": unknown,
        "squares": unknown,
    }
