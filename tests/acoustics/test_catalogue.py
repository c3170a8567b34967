"""features/README.md names every feature, and no other."""

import re
from itertools import product
from pathlib import Path

from turnjudge.schema.features import EXTENDED_NAMES, PAPER_NAMES

CATALOGUE = Path(__file__).resolve().parents[2] / "features/README.md"


def expanded(pattern):
    """`a{1..2}_{x,y}` stands for a1_x, a1_y, a2_x and a2_y."""
    pattern = re.sub(r"(\d+)\.\.(\d+)", lambda ends: ",".join(map(str, range(int(ends[1]), int(ends[2]) + 1))), pattern)
    return ["".join(parts) for parts in product(*(part.split(",") for part in re.split(r"[{}]", pattern)))]


def test_every_feature_has_one_row_with_a_unit_and_a_definition():
    listed = []
    for table in re.findall(r"^\| Name \| Unit \| Definition \|\n.*\n((?:\|.*\n)+)", CATALOGUE.read_text(), re.M):
        for row in table.splitlines():
            names, unit, definition = (cell.strip() for cell in row.strip("|").split("|"))
            assert unit and definition, row
            listed += [name for pattern in re.findall(r"`(.+?)`", names) for name in expanded(pattern)]
    assert sorted(listed) == sorted([*PAPER_NAMES, *EXTENDED_NAMES, "neural_N"])


def test_the_stated_counts_are_true():
    assert f"| `extended` | {len(PAPER_NAMES)} + {len(EXTENDED_NAMES)} |" in CATALOGUE.read_text()
