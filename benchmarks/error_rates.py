"""How often the dashboard's answers are wrong, and how often they find a true effect, in seeded simulations.

    python -m benchmarks.error_rates [--runs N] [WORD...]

Words choose the rows whose names contain them. The rows on real ratings need ../shared/data.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy import special

from analysis.stats import analyze
from analysis.stats.answers import Answers, Item, Question, Score
from analysis.stats.claims import Advantage, Association, Claim, Difference
from analysis.stats.outcomes import ALPHA, Floats, Undefined
from analysis.stats.planning import watched_power
from analysis.stats.simulation import Scenario, answers_for, simulate, simulate_values
from analysis.stats.strata import Stratum
from analysis.stats.ttests import both_tails
from analysis.stats.verdicts import general_answer, log_evidence, paper_answer
from benchmarks.timing import Unavailable, shared_data

Generator = np.random.Generator
Draw = Callable[[Generator], tuple[Answers, Claim]]
RATINGS = Scenario("ratings", people=392, pictures=4, taste_sd=0)
PAIRS = Scenario("pairs", people=392, pictures=8, taste_sd=0.7)


def simulated(scenario: Scenario) -> Draw:
    return lambda rng: (simulate(scenario, rng), scenario.claim)


def real(name: str, group: str = "") -> Draw:
    """Real people's ratings of eight pictures, dealt at random into two groups that therefore do not differ."""
    answers = analyze(shared_data(f"responses/real/{name}.csv"), keep_incomplete=True).inquiry.answers
    question = answers.questions()[0]
    values = answers.values[:, answers.columns(question, group)]
    values = values[~np.isnan(values).any(axis=1)]
    scenario = replace(RATINGS, points=int(question.high))
    return lambda rng: (answers_for(scenario, values[:, rng.choice(values.shape[1], 8, replace=False)]), scenario.claim)


def halves(people: int) -> tuple[Stratum, Stratum]:
    first = np.arange(people) % 3 == 0
    return Stratum("a", "A third", first), Stratum("b", "The rest", ~first)


def interaction(scenario: Scenario) -> Draw:
    """Each stratum has its own liking for each picture, but none for a group."""

    def draw(rng: Generator) -> tuple[Answers, Claim]:
        first, second = halves(scenario.people)
        values = np.where(first.members[:, None, None], simulate_values(scenario, rng), simulate_values(scenario, rng))
        return answers_for(scenario, values), Difference(scenario.claim.score, first, second, "greater")

    return draw


def round_robin(rng: Generator) -> tuple[Answers, Claim]:
    """Five pictures a group, each meeting every picture of the other, so that pairs are not independent."""
    question, appeal = Question("pairs", "q"), rng.normal(0, 0.45, (2, 5))
    items = [Item(question, (f"A{a}", f"B{b}"), ("A", "B")) for a in range(5) for b in range(5)]
    logits = np.subtract.outer(*appeal).ravel() + rng.normal(0, 0.7, (100, 1))
    values = (rng.logistic(size=logits.shape) < logits).astype(float)
    return Answers(items, values, {"A": "A", "B": "B"}), Advantage(Score(question, "A", "B"))


GENERAL: dict[str, Callable[[], Draw]] = {
    **{f"pictures SD {sd}": partial(simulated, replace(RATINGS, picture_sd=sd)) for sd in (0, 0.1, 0.3, 0.5)},
    "30 people": partial(simulated, replace(RATINGS, people=30)),
    "tastes differ": partial(simulated, replace(RATINGS, picture_sd=0, taste_sd=0.3)),
    "power, 50 people x 8": partial(simulated, replace(RATINGS, effect=0.5, people=50, pictures=8)),
    **{f"pairs SD {sd}": partial(simulated, replace(PAIRS, picture_sd=sd)) for sd in (0, 0.2, 0.45)},
    "subsets, 4 of 12": partial(simulated, Scenario(people=100, pictures=12, shown=4)),
    "subsets of pairs, 6 of 24": partial(simulated, replace(PAIRS, people=100, pictures=24, shown=6, picture_sd=0.45)),
    "real faces": partial(real, "london_faces"),
    "real DALL-E images": partial(real, "avt_ai_images", "dall-e"),
    "power, 50 people x 8, tastes differ": partial(simulated, Scenario(effect=0.5, people=50, pictures=8)),
    "pictures in many pairs": lambda: round_robin,
    "group by stratum": partial(interaction, Scenario(people=120, pictures=4, picture_sd=0.2)),
    "group by stratum, pairs": partial(interaction, replace(PAIRS, people=120, picture_sd=0.3)),
}


def general_rates(draw: Draw, runs: int, rng: Generator) -> dict[str, float]:
    """The share of studies in which each test rejects at .05."""
    found = np.zeros(4)
    for _ in range(runs):
        answers, claim = draw(rng)
        paper, general = paper_answer(answers, claim), general_answer(answers, claim)
        found[0] += not isinstance(paper, Undefined) and paper.p <= ALPHA
        if isinstance(general, Undefined):
            found[3] += 1
        else:
            found[1:3] += general.verdict == "supported", both_tails(general.t, general.df) <= ALPHA
    return dict(zip(("paper", "one-tailed", "two-tailed", "no fit"), found / runs, strict=True))


def crowd(scenario: Scenario, rng: Generator) -> Floats:
    """Many people's scores, from 0 to 1. Without an effect they are mirrored, so that the null holds exactly."""
    score = scenario.claim.score
    scores = (simulate(replace(scenario, people=200_000), rng).score(score) - score.bounds[0]) / np.ptp(score.bounds)
    return scores if scenario.effect else np.concatenate([scores, 1 - scores])


def watched_t(scores: Floats) -> bool:
    """Whether a one-tailed t-test against zero rejects at any look from the tenth person on."""
    n = np.arange(1, len(scores) + 1)
    mean = scores.cumsum() / n
    error = np.sqrt(np.maximum((scores**2).cumsum() / n - mean**2, 1e-12) / np.maximum(n - 1, 1))
    return bool(((mean / error)[9:] > critical_ts(len(scores))).any())


@cache
def critical_ts(people: int) -> Floats:
    return special.stdtrit(np.arange(9, people), 1 - ALPHA)


def watched_mean(scores: Callable[[Generator], Floats], people: int, runs: int, rng: Generator) -> dict[str, float]:
    pool, batch = scores(rng), min(runs, 500)
    ours = np.mean([watched_power(pool, ALPHA, people, batch, rng)[-1] for _ in range(runs // batch)])
    return {"ever": ours, "watched t": np.mean([watched_t(rng.choice(pool, people) - 0.5) for _ in range(runs)])}


def watched_search(draw: Draw, runs: int, rng: Generator) -> dict[str, float]:
    """For the games that need a search. A look at which z is below 2 is skipped: no bet has gained 20 by then."""
    fooled = 0
    for _ in range(runs := runs // 4 or 1):
        answers, claim = draw(rng)
        if isinstance(claim, Association):
            x, y = claim.points(answers)
        else:
            x, y = claim.first.members.astype(float), answers.score(claim.score)
        n = np.arange(1, len(x) + 1)
        mx, my, xx, yy, xy = (each.cumsum() / n for each in (x, y, x * x, y * y, x * y))
        z = (xy - mx * my) * np.sqrt(n / np.maximum((xx - mx**2) * (yy - my**2), 1e-12))
        fooled += any(log_evidence(answers, claim, look) >= -np.log(ALPHA) for look in n[z > 2].tolist())
    return {"ever": fooled / runs}


def generous_raters(rng: Generator) -> tuple[Answers, Claim]:
    """Generosity alone links the four groups, so the raw scores correlate and the differences do not."""
    question, groups = Question("ratings", "q", low=1, high=5), dict.fromkeys("ABCD", "")
    items = [Item(question, (f"{group}{number}",), (group,)) for group in groups for number in range(4)]
    values = np.clip((3 + rng.normal(0, 0.5, (392, 1)) + rng.normal(0, 0.9, (392, 16))).round(), 1, 5)
    return Answers(items, values, groups), Association(Score(question, "A", "B"), Score(question, "C", "D"))


SHARES = replace(PAIRS, picture_sd=0)
SAFE: dict[str, Callable[[int, Generator], dict[str, float]]] = {
    "win share": partial(watched_mean, partial(crowd, SHARES), 392),
    "win share, to 3,920": partial(watched_mean, partial(crowd, SHARES), 3920),
    "rating difference": partial(watched_mean, partial(crowd, replace(RATINGS, picture_sd=0, taste_sd=0.3)), 392),
    "very skewed": partial(watched_mean, lambda rng: np.array([0, 0.625, 0.625, 0.625, 0.625]), 392),
    "subsets, 4 of 12": partial(watched_mean, partial(crowd, Scenario(pictures=12, shown=4)), 392),
    "power, share .55": partial(watched_mean, partial(crowd, replace(SHARES, effect=0.05)), 392),
    "two strata": partial(watched_search, interaction(replace(SHARES, people=392))),
    "correlation": partial(watched_search, generous_raters),
}


def rows(runs: int, words: list[str]) -> Iterator[str]:
    def wanted(name: str) -> bool:
        return not words or any(word in name for word in words)

    jobs = {f"answer 2, {name}": partial(job, runs) for name, job in SAFE.items()}
    jobs |= {f"answer 3, {n}": lambda rng, make=make: general_rates(make(), runs, rng) for n, make in GENERAL.items()}
    for name in filter(wanted, jobs):
        try:
            rates = jobs[name](np.random.default_rng(list(name.encode())))
        except Unavailable as reason:
            yield f"{name:48} skipped. {reason}"
        else:
            yield f"{name:48}" + "  ".join(f"{label} {rate:6.1%}" for label, rate in rates.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=4000)
    parser.add_argument("words", nargs="*")
    options = parser.parse_args()
    for row in rows(options.runs, options.words):
        print(row, flush=True)
