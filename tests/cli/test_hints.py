"""Each refusal that suggests options is run again with them, and must then give the right numbers."""

import re
import shlex

import pytest

ROWS = "".join(f"{'ab'[row % 2]},{'ab'[row % 3 % 2]}\n" for row in range(12))
LINES = "a\nb\n" * 10
TIMES = "".join(f"a,a,2026-03-{1 + row % 28:02} 10:{row % 60:02}:{row % 7:02},{row / 7}\n" for row in range(300))

# The command, its files, what to take from the message, and how many items that gives.
CASES = [
    ("report", ["a,b\n" + ROWS], "--no-header", 13),
    ("report", ["a,a\n" + ROWS], "--no-header", 13),
    ("report", ["species\n" + LINES] * 2, "--header", 20),
    ("report", ["rare\n" + LINES] * 2, "--no-header", 21),
    ("report", [",X a,X b\nY a,5,1\nY b,2,7\n"], "--rows predicted", 15),
    ("report", ["Prediction,a,b\na,5,1\nb,2,7\n"], "--rows actual", 15),
    ("report", ["cat,dog\n50,10\n5,90\n"], "--matrix", 155),
    ("report", [",a,b\na,5.5,1\nb,2,7\n"], "--matrix", 15.5),
    ("clusters", [",x,y,z\na,5,1,0\nb,2,7,3\n"], "--matrix", 18),
    ("report", ["label,pred\n-100,1\n0,1\n1,1\n"], "--ignore=-100", 2),
    ("report --by at", ["label,pred,at,age\n" + TIMES], "--every week", 300),
    ("report --by age", ["label,pred,at,age\n" + TIMES], "--every 10", 300),
    ("report", ["label,pred,n\na,a,5\nb,a,2\n"], "--count '\\w+'", 7),
    ("report", ["label,pred,n\na,a,5\nb,a,2\n"], "--no-count", 2),
    ("report", ["label,pred\na,a\nb,\n"], "--missing drop", 1),
    ("report", ["label,pred\na,a\nA,a\n"], "--spellings merge", 2),
    ("report", ["label,pred\na,a\nA,a\n"], "--spellings keep", 2),
    ("report", ['label,pred\n"[a, b]","[a]"\n'], "--multilabel", 1),
    ("clusters", ["label,pred\na,x\nb,\n"], "--noise ''", 2),
    ("threshold --scores p_*", ["label,p_a,p_b\na,7,5\nb,0,2\n"], "--scale logit", 2),
    ("threshold --bins 10", ["label,score\n0,-3\n1,3\n"], "--bins -[-\\d,]+", 2),
    ("report --actual label --predicted label", ["id,label\n1,a\n2,b\n"] * 2, "--id COLUMN", 2),
    ("report --actual label --predicted label", ["id,label\n1,a\n2,b\n"] * 2, "--id COLUMN|--\\w+ \\w+:label", 2),
]


@pytest.mark.parametrize(("command", "files", "pattern", "items"), CASES)
def test_a_hint_works(saved, refused, reported, command, files, pattern, items):
    (name, *options), paths = command.split(), [saved(text, f"f{place}.csv") for place, text in enumerate(files)]
    hinted = shlex.split(" ".join(re.findall(pattern, refused(name, *paths, *options))).replace("COLUMN", "id"))
    assert hinted
    kept = [word for pair in zip(options[::2], options[1::2], strict=True) if pair[0] not in hinted for word in pair]
    assert reported(name, *paths, *kept, *hinted)["n"] == items


def test_the_pattern_that_a_folder_suggests(saved, refused, reported):
    message = refused("report", saved("label,pred\na,b\n", "runs/a.csv").parent)
    assert reported("report", re.search(r"as in (\S+)\.$", message)[1])["n"] == 1
