"""The part of a report that names the clusters behind the wrong pairs."""

from collections.abc import Sequence
from typing import Any

from offdiag.errors import plural
from offdiag.kinds.clusterings.analysis import Clustering
from offdiag.kinds.clusterings.explanation import Culprit, Share
from offdiag.render.document import Section
from offdiag.reports.words import amount, joined, percent, shown

_CULPRITS_SHOWN, _PARTS_SHOWN, _PARTS_IN_DATA = 3, 3, 20


def culprit_sections(analysis: Clustering, splits: Sequence[Culprit], merges: Sequence[Culprit]) -> list[Section]:
    if analysis.observed.are_identical:
        return [Section(["The two clusterings are identical."])]
    same, merged, split, _ = analysis.observed.pair_counts
    sections = []
    if splits:
        lines = [
            f"{_name(c.cluster)} is split over {c.spread:,} clusters: {percent(c.share)} of the split pairs. "
            f"{_parts(c, 'went to')}."
            for c in splits[:_CULPRITS_SHOWN]
        ]
        sections.append(
            Section(
                lines,
                f"Splits: {percent(split / (split + same))} of the pairs that belong together are apart",
            )
        )
    if merges:
        lines = [
            f"{_name(c.cluster)} merges {c.spread:,} true clusters: {percent(c.share)} of the merged pairs. "
            f"{_parts(c, 'came from')}."
            for c in merges[:_CULPRITS_SHOWN]
        ]
        sections.append(
            Section(
                lines,
                f"Merges: {percent(merged / (merged + same))} of the pairs put together do not belong together",
            )
        )
    return sections


def sample_sections(splits: Sequence[Culprit], merges: Sequence[Culprit]) -> list[Section]:
    """Of a sample, whose shares of the wrong pairs are not those of the whole."""
    return [
        Section([f"{_name(c.cluster)}: {_parts(c, verb)}." for c in found[:_CULPRITS_SHOWN]], title)
        for title, found, verb in (
            ("The largest splits in the sample", splits, "went to"),
            ("The largest merges that the sample shows", merges, "came from"),
        )
        if found
    ]


def _name(cluster: Any, start: str = "Cluster") -> str:
    """A number or a short code reads badly in a sentence without its noun."""
    if isinstance(cluster, tuple) and cluster:
        return f"{_name(cluster[-1], start)} of {shown(cluster[:-1])}" if len(cluster) > 1 else _name(cluster[0], start)
    return (
        shown(cluster)
        if isinstance(cluster, str) and len(cluster) > 2 and cluster[0].isalpha()
        else f"{start} {shown(cluster)}"
    )


def _parts(culprit: Culprit, verb: str) -> str:
    def phrase(part: Share) -> str:
        same_block = (
            isinstance(part.cluster, tuple)
            and isinstance(culprit.cluster, tuple)
            and part.cluster[:-1] == culprit.cluster[:-1]
        )
        place = "noise" if part.noise else _name(part.cluster[-1] if same_block else part.cluster, "cluster")
        if verb == "came from" and (part.cluster[-1] if same_block else part.cluster) == "" and not part.noise:
            place = "outside the sample"
        return f"{amount(part.count)} {verb if part is culprit.parts[0] else verb.split()[-1]} {place}"

    size = amount(culprit.size)
    if len(culprit.parts) == 1:
        return f"All its {size} items {verb} noise"
    # Naming one more part is as short as summing it up.
    count = _PARTS_SHOWN + (len(culprit.parts) == _PARTS_SHOWN + 1)
    rest = culprit.parts[count:]
    places = sum(int(part.count) if part.noise else 1 for part in rest)
    others = (
        [f"{amount(sum(part.count for part in rest))} {verb.split()[-1]} {plural(places, 'other')}"] if rest else []
    )
    whole = f"its {size} items" if isinstance(culprit.size, int) else f"its weight of {size}"
    return f"Of {whole}, {joined([*map(phrase, culprit.parts[:count]), *others])}"


def culprit_data(culprit: Culprit) -> dict[str, Any]:
    return {**vars(culprit), "parts": [part._asdict() for part in culprit.parts[:_PARTS_IN_DATA]]}
