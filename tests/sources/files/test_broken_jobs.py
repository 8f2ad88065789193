"""Each command answers or names the fault, whichever of its files is damaged. It never crashes."""

import io
import json
import random

import numpy as np
import pytest
from PIL import Image
from sources.files.samples import STRESS, damaged


def image(format):
    stream = io.BytesIO()
    Image.fromarray((np.arange(64, dtype=np.uint8) % 3).reshape(8, 8)).save(stream, format)
    return stream.getvalue()


def array():
    stream = io.BytesIO()
    np.save(stream, (np.arange(64, dtype=np.uint8) % 3).reshape(8, 8))
    return stream.getvalue()


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


BOX = {"image_id": 1, "category_id": 1, "bbox": [10, 10, 40, 40]}
COCO = {
    "images": [{"id": 1, "file_name": "a.png", "width": 99, "height": 99}],
    "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
    "annotations": [{"id": 1, **BOX, "area": 1600, "iscrowd": 0}],
}
ORDERS = "day,shop,amount,actual,predicted\n" + "".join(
    f"2026-01-{1 + row % 28:02},{'xy'[row % 2]},{row * 1.5},{'ab'[row % 3 == 0]},{'ab'[row % 4 == 0]}\n"
    for row in range(40)
)
JOBS = {
    "boxes truth.json found.json": {"truth.json": json.dumps(COCO), "found.json": json.dumps([{**BOX, "score": 0.9}])},
    "boxes truth found --names data.yaml": {
        "truth/a.txt": "0 0.5 0.5 0.2 0.2\n1 0.2 0.2 0.1 0.1\n",
        "found/a.txt": "0 0.5 0.5 0.2 0.2 0.9\n0 0.2 0.2 0.1 0.1 0.6\n",
        "data.yaml": "names:\n  0: cat\n  1: dog\n",
    },
    "boxes truth.csv found.csv": {
        "truth.csv": "image,class,xmin,ymin,xmax,ymax\na,cat,10,10,50,50\nb,dog,5,5,30,30\n",
        "found.csv": "image,class,xmin,ymin,xmax,ymax,score\na,cat,10,10,50,50,0.9\nb,cat,5,5,30,30,0.7\n",
    },
    "spans both.conll": {"both.conll": "Ann B-PER B-PER\nLee I-PER O\nleft O O\n\nOslo B-LOC B-ORG\n"},
    "spans truth.conll found.conll": {
        "truth.conll": "Ann B-PER\nLee I-PER\n\nOslo B-LOC\n",
        "found.conll": "Ann B-PER\nLee O\n\nOslo B-ORG\n",
    },
    "spans both.jsonl": {
        "both.jsonl": lines(*({"actual": [[0, 3, "PER"]], "predicted": [[0, end, "PER"]]} for end in (3, 4)))
    },
    "masks truth found": {"truth/a.png": image("png"), "found/a.png": image("png")},
    "masks truth found --ignore 2": {"truth/a.tif": image("tiff"), "found/a.npy": array()},
    "clusters people.csv --actual person --id id --predicted-pairs pairs.csv --score p": {
        "people.csv": "id,person\n1,a\n2,a\n3,b\n4,b\n5,c\n",
        "pairs.csv": "id_l,id_r,p\n1,2,0.9\n3,4,0.6\n2,3,0.3\n",
    },
    "slices orders.csv": {"orders.csv": ORDERS},
    "mistakes orders.csv --where amount>=10": {"orders.csv": ORDERS},
    "report orders.csv --by day --every week": {"orders.csv": ORDERS},
    "report judged.csv --positive yes --true-prevalence": {
        "judged.csv": "actual,predicted\n" + "yes,yes\nno,no\n,yes\n,no\n" * 5 + "no,yes\n"
    },
    "report map.csv --strata predicted --stratum-sizes sizes.csv": {
        "map.csv": "actual,predicted\na,a\na,a\nb,a\nb,b\nb,b\n",
        "sizes.csv": "stratum,size\na,1000\nb,250\n",
    },
}


@pytest.mark.parametrize("command", JOBS)
def test_damage_gives_a_report_or_one_line(command, saved, ran, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {name: saved(content, name).read_bytes() for name, content in JOBS[command].items()}
    assert ran(*command.split())[0] == 0
    refusals = 0
    for seed in range(16 * STRESS):
        pick = random.Random(seed)
        name = pick.choice(list(files))
        saved(damaged(files[name], pick), name)
        status, printed, error = ran(*command.split())
        assert status == 0 or (status, printed, error.count("\n")) == (2, "", 1), (seed, error)
        refusals += status == 2
        saved(files[name], name)
    assert refusals
