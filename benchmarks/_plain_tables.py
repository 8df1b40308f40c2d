"""The paper's tables as a careful analyst would get them from pandas, SciPy and statsmodels."""

import json
import sqlite3
from contextlib import closing
from itertools import permutations
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import stats
from statsmodels.stats.multicomp import pairwise_tukeyhsd

from survey.layout import Layout

QUERY = """
    SELECT participation_id, given FROM survey_answer JOIN survey_participation p ON p.id = participation_id
    WHERE state = 'complete' AND NOT excluded
"""


def read_answers(database: Path, layout: Layout) -> pd.DataFrame:
    """One query, into one row a person."""
    keys = ["age", *(column.key for column in layout.select("rating", "pair"))]
    people: dict[int, list[Any]] = {}
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        for person, given in connection.execute(QUERY):
            values, earlier = json.loads(given), people.get(person)
            people[person] = list(map(values.get, keys, earlier) if earlier else map(values.get, keys))
    return pd.DataFrame(list(people.values()), columns=keys)


def _ratings(scores: pd.DataFrame) -> dict[str, Any]:
    long = scores.melt()
    tukey = pairwise_tukeyhsd(long["value"].to_numpy(), long["variable"].to_numpy(str))
    return {
        "descriptives": scores.agg(["mean", "std"]),
        "F": stats.f_oneway(*(scores[group] for group in scores)).statistic,
        "tukey": sorted(tukey.pvalues),
        "welch": [
            stats.ttest_ind(scores[a], scores[b], equal_var=False, alternative="greater").pvalue
            for a, b in permutations(scores, 2)
        ],
        "r": stats.pearsonr(scores["E"], scores["O2E"]).statistic,
    }


def _shares(scores: pd.DataFrame) -> dict[str, Any]:
    tests = {group: stats.ttest_1samp(scores[group], 0.5, alternative="greater").statistic for group in scores}
    return {"t": tests, "r": stats.pearsonr(scores["E"], scores["O2E"]).statistic if "E" in scores else None}


def paper_tables(database: Path, layout: Layout) -> dict[tuple[str, str, str, str], dict[str, Any]]:
    """By section, question, class and stratum."""
    answers = read_answers(database, layout)
    young = answers["age"].isin(["under-20", "20-29"])
    tables = {}
    for section, groups in (("ratings", ["E", "O", "E2O", "O2E"]), ("pairs", ["E", "O2E"]), ("scenes", ["GCult"])):
        columns = layout.select("rating", "pair", section=section)
        for question in dict.fromkeys(column.question for column in columns):
            for object_class in {"all", *(column.object_class for column in columns)} - {""}:
                chosen = [c for c in columns if c.question == question and object_class in ("all", c.object_class)]
                scores = pd.DataFrame()
                for group in groups:
                    shown = {c.key: s.key for c in chosen for s in c.stimuli if s.group == group}
                    block = answers[list(shown)]
                    scores[group] = (block if section == "ratings" else block.eq(pd.Series(shown))).mean(axis=1)
                for stratum, rows in (("all", scores), ("under30", scores[young]), ("30plus", scores[~young])):
                    tables[section, question, object_class, stratum] = (_ratings if section == "ratings" else _shares)(
                        rows
                    )
    return tables
