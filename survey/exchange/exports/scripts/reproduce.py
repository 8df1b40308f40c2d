"""Recomputes a Brushstroke study's results from its replication package. Needs only pandas and SciPy."""

import warnings
from collections.abc import Iterator
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special, stats

Result = tuple[str, str, str, dict[str, float]]  # The test, its groups a and b, and its statistics.

NO_GROUP = "(none)"
STAKES = np.geomspace(0.95, 0.025, 8)


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(Path("data") / name, dtype=str, keep_default_na=False, encoding="utf-8-sig")


def log10_e(scores: "pd.Series[float]") -> dict[str, float]:
    """The mean wealth of eight gamblers who bet that these scores, between 0 and 1, average more than a half."""
    log_wealth = np.log1p(np.outer(STAKES, 2 * scores.dropna() - 1)).sum(axis=1)
    return {"log10_e": (special.logsumexp(log_wealth) - np.log(len(STAKES))) / np.log(10)}


def one_tailed(values: "pd.Series[float]", against: float) -> dict[str, float]:
    if not values.std() > 1e-12:
        return {}
    test = stats.ttest_1samp(values.dropna(), against, alternative="greater")
    return {"t": test.statistic, "df": test.df, "p": test.pvalue}


def common_tests(scores: pd.DataFrame) -> Iterator[Result]:
    """`scores` has a row for each person and a column for each group."""
    for a in scores.columns:
        yield "descriptives", a, "", {"n": scores[a].count(), "mean": scores[a].mean(), "sd": scores[a].std()}
    for a, b in permutations(scores.columns, 2):
        both = scores[[a, b]].dropna()
        if len(both) > 2 and both.std().min() > 1e-12:
            test = stats.pearsonr(both[a], both[b])
            yield "pearson", a, b, {"r": test.statistic, "p": test.pvalue}


def rating_tests(scores: pd.DataFrame, span: float) -> Iterator[Result]:
    groups = list(scores.columns)
    samples = [scores[group].dropna() for group in groups]
    if len(groups) > 1 and min(map(len, samples)) > 1 and scores.std().max() > 1e-12:
        anova = stats.f_oneway(*samples)
        freedom = {"df1": len(groups) - 1, "df2": sum(map(len, samples)) - len(groups)}
        yield "anova", "", "", {"F": anova.statistic, **freedom, "p": anova.pvalue}
        tukey = stats.tukey_hsd(*samples)
        limits = tukey.confidence_interval()
        for at in combinations(range(len(groups)), 2):
            found = {"diff": tukey.statistic[at], "lwr": limits.low[at], "upr": limits.high[at], "p": tukey.pvalue[at]}
            yield "tukey", groups[at[0]], groups[at[1]], found
    if len(groups) > 2 and len(complete := scores.dropna()) > 1:
        friedman = stats.friedmanchisquare(*complete.round(10).to_numpy().T)
        yield "friedman", "", "", {"chi2": friedman.statistic, "p": friedman.pvalue}
    for a, b in permutations(groups, 2):
        if scores[[a, b]].std().max() > 1e-12:
            welch = stats.ttest_ind(scores[a].dropna(), scores[b].dropna(), equal_var=False, alternative="greater")
            yield "welch", a, b, {"t": welch.statistic, "df": welch.df, "p": welch.pvalue}
        yield "paired", a, b, one_tailed(scores[a] - scores[b], 0)
        yield "e_value", a, b, log10_e((scores[a] - scores[b] + span) / (2 * span))


def share_tests(scores: pd.DataFrame) -> Iterator[Result]:
    for a in scores.columns:
        yield "one_sample", a, "", one_tailed(scores[a], 0.5)
        yield "e_value", a, "", log10_e(scores[a])


def scored_answers() -> pd.DataFrame:
    """A rating scores its value for its picture's group. A pair scores 1 for the winner's group and 0 for the other."""
    rows = read("long.csv").query("complete == '1' and excluded == '0' and value != ''")
    items = read("codebook.csv").query("current == '1'").set_index("name")
    rows = rows[rows["item"].isin(items.index)]
    rows = rows.assign(span=rows["item"].map(pd.to_numeric(items["highest"]) - pd.to_numeric(items["lowest"])))
    ratings = rows.query("kind == 'rating'")
    pairs = rows.query("kind == 'pair' and left_group != right_group")
    sides = [
        pairs.assign(group=pairs[f"{side}_group"], score=(pairs["winner"] == pairs[side]).astype(float))
        for side in ("left", "right")
    ]
    scored = pd.concat([ratings.assign(score=ratings["value"].astype(float)), *sides])
    return scored.assign(group=scored["group"].replace("", NO_GROUP))


def main() -> None:
    warnings.simplefilter("ignore")  # Undefined tests come out as NaN, and are dropped.
    answers, strata = scored_answers(), read("strata.csv")
    people = {"all": answers["participant"], **dict(list(strata.groupby("stratum")["participant"]))}
    lines = []
    for (section, question, kind), asked in answers.groupby(["section", "question", "kind"]):
        classes = [("all", asked), *asked[asked["object_class"] != ""].groupby("object_class")]
        for object_class, rows in classes:
            everyone = rows.groupby(["participant", "group"])["score"].mean().unstack()
            for stratum, members in people.items():
                scores = everyone[everyone.index.isin(members)].dropna(axis="columns", how="all")
                tests = rating_tests(scores, rows["span"].iloc[0]) if kind == "rating" else share_tests(scores)
                for test, a, b, found in (*common_tests(scores), *tests):
                    where = (section, question, object_class, stratum, test, a, b)
                    lines += [(*where, name, value) for name, value in found.items() if np.isfinite(value)]
    columns = ["section", "question", "object_class", "stratum", "test", "a", "b", "statistic", "value"]
    pd.DataFrame(lines, columns=columns).to_csv("results-python.csv", index=False)
    print(f"Wrote {len(lines)} numbers to results-python.csv.")


if __name__ == "__main__":
    main()
