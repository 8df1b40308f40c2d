"""Small tables in which the truth is known."""

import csv
import io

import numpy as np

from analysis.classifiers.question import Question, Settings
from lab.tables import read_table

QUICK = Settings(trees=20)
ASK = Question("land", ("north", "south"), target="liked")


def dishes(rows=60, *, flipped=True, lands=("north", "south"), seed=0):
    """Hot dishes are liked in the first land and, if `flipped`, disliked in the others."""
    random = np.random.default_rng(seed)
    records = []
    for land in lands:
        for _ in range(rows):
            heat, sign = random.normal(), -1 if flipped and land != lands[0] else 1
            liked = sign * heat + random.normal(0, 0.7) > 0
            colour = str(random.choice(["red", "green", "white"]))
            measures = {"heat": round(heat, 4), "price": round(random.normal(10, 3), 2), "colour": colour}
            records.append({"land": land, **measures, "liked": "yes" if liked else "no"})
    return records


def as_csv(records):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode()


def as_table(records):
    return read_table(as_csv(records), "dishes.csv")
