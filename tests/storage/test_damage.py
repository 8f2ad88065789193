"""A damaged file gives a clear error, or the right counts. OFFDIAG_STRESS=20 runs 20 times as many."""

import hashlib
import json
import os
import random

import pytest
from storage.saved_examples import EXAMPLES

import offdiag as od

ROUNDS = 16 * int(os.environ.get("OFFDIAG_STRESS", "1"))
ODD = [None, -1, 0, 10**30, 2**62, 0.5, "x", True, [], {}, [[]], {"float": "nan"}, {"float": "inf"}, [0], [None]]


def loaded(tmp_path, content):
    (tmp_path / "counts.json").write_bytes(content)
    return od.load(tmp_path / "counts.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-30], "cut off"),
        (lambda text: text.replace('"rows":[1', '"rows":[4'), "checksum"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "version 3 .* Upgrade"),
        (lambda text: text.replace("offdiag-counts", "other"), "does not hold saved counts"),
    ],
)
def test_the_message_names_the_cause(tmp_path, change, message):
    with pytest.raises(od.InputError, match=message):
        loaded(tmp_path, change(EXAMPLES["matrix"]().to_json()).encode())


@pytest.mark.parametrize("name", EXAMPLES)
def test_changed_bytes_never_give_other_counts(name, tmp_path):
    original, chance = EXAMPLES[name]().to_json(), random.Random(name)
    for _ in range(ROUNDS):
        content = bytearray(original.encode())
        start = chance.randrange(len(content))
        content[start : start + chance.choice([1, 1, 5, 10_000])] = chance.choice(
            [b"", b"7", b" ", chance.randbytes(2)]
        )
        try:
            found = loaded(tmp_path, bytes(content))
        except od.InputError:
            continue
        assert found.to_json() == original


def places(node):
    for key in range(len(node)) if isinstance(node, list) else node:
        yield node, key
        if isinstance(node[key], list | dict):
            yield from places(node[key])


@pytest.mark.parametrize("name", EXAMPLES)
def test_odd_content_under_a_right_checksum_is_refused_or_usable(name, tmp_path):
    original, chance, refused = EXAMPLES[name]().to_json(), random.Random(name), 0
    for _ in range(ROUNDS):
        document = json.loads(original)
        node, key = chance.choice(list(places(document["content"])))
        node[key] = chance.choice(ODD)
        text = json.dumps(document["content"], separators=(",", ":"))
        document["sha256"] = hashlib.sha256(f"{document['type']}:{text}".encode()).hexdigest()
        try:
            str(loaded(tmp_path, json.dumps(document).encode()).report(level=None))
        except od.InputError:
            refused += 1
    assert refused > ROUNDS / 4
