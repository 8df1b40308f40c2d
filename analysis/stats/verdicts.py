"""The three answers to each hypothesis, with the primary contrasts adjusted together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from analysis.stats.answers import Answers
from analysis.stats.betting import confidence_sequence, log_e_value
from analysis.stats.claims import (
    NO_KIND_OF_CORRELATION,
    Advantage,
    Association,
    Bet,
    Claim,
    Classical,
    Direction,
    Hypothesis,
)
from analysis.stats.crossed import singular_note
from analysis.stats.outcomes import ALPHA, INLINE, Undefined
from analysis.stats.samples import t_interval
from analysis.stats.ttests import both_tails, upper_tail

# `opposite`: the whole interval lies on the other side. `undecided` is never evidence of no effect.
Verdict = Literal["supported", "opposite", "undecided"]


@dataclass(frozen=True)
class PaperAnswer:
    """Answer 1: right for one look, about these pictures. `p` is in the claim's direction, and unadjusted."""

    p: float
    classical: Classical = field(metadata=INLINE)


@dataclass(frozen=True)
class SafeAnswer:
    """Answer 2: right at every look, about these pictures. For a correlation, the estimate is a covariance."""

    verdict: Verdict
    e_value: float
    log10_e: float
    threshold: float
    estimate: float
    lwr: float
    upr: float
    confidence: float


@dataclass(frozen=True)
class GeneralAnswer:
    """Answer 3: right for one look, about pictures of this kind. The 95% interval is unadjusted."""

    verdict: Verdict
    estimate: float
    se: float
    df: float
    t: float
    p: float
    p_adjusted: float
    lwr: float
    upr: float
    n_participants: int
    n_stimuli: int
    variance: dict[str, float]
    note: str | None


@dataclass(frozen=True)
class Finding:
    n: int
    paper: PaperAnswer | Undefined
    safe: SafeAnswer | Undefined
    general: GeneralAnswer | Undefined


@dataclass(frozen=True)
class Outcome:
    key: str
    statement: str
    confirmatory: bool
    family: int  # How many primary contrasts this one is adjusted with, itself included.
    primary: Finding
    secondary: list[Finding]


@dataclass(frozen=True)
class Stage:
    """How far collection has gone, which decides whether answer 3 may be looked at."""

    closed: bool = True
    planned_n: int | None = None

    def is_final(self, people: int) -> bool:
        return self.closed or (self.planned_n is not None and people >= self.planned_n)

    def sample(self, answers: Answers) -> Answers | Undefined:
        """While the study stays open past its plan, the verdict stays with the planned people."""
        if self.is_final(len(answers)):
            return answers if self.closed or len(answers) == self.planned_n else answers.take(slice(self.planned_n))
        enough = f"{self.planned_n:,} people have answered or " if self.planned_n else ""
        return Undefined(f"Held back until {enough}the study closes, since this test is right for one look only.")


def directed_p(t: float, df: float, direction: Direction) -> float:
    return both_tails(t, df) if direction == "either" else upper_tail(t if direction == "greater" else -t, df)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm (1979), as R's p.adjust."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    ranked: list[float] = np.minimum(adjusted, 1)[np.argsort(order)].tolist()
    return ranked


def _verdict(claim: Claim, supported: bool, lwr: float, upr: float) -> Verdict:
    opposite = {"greater": upr < claim.null, "less": lwr > claim.null, "either": False}[claim.direction]
    return "supported" if supported else "opposite" if opposite else "undecided"


def _log_e(claim: Claim, bet: Bet) -> float:
    if claim.direction == "less":
        return bet.game.below(bet.null)
    return log_e_value(bet.game, bet.null, two_sided=claim.direction == "either")


def paper_answer(answers: Answers, claim: Claim) -> PaperAnswer | Undefined:
    result = claim.classical(answers)
    if isinstance(result, Undefined):
        return result
    direction = "either" if isinstance(claim, Association) else claim.direction  # The paper's Pearson is two-sided.
    return PaperAnswer(directed_p(result.test.t, result.test.df, direction), result)


def safe_answer(answers: Answers, claim: Claim, family: int = 1) -> SafeAnswer | Undefined:
    """Each of a family of claims gets an equal share of α, which holds at every look and under any dependence."""
    bet = claim.bet(answers)
    if isinstance(bet, Undefined):
        return bet
    alpha, log_e = ALPHA / family, _log_e(claim, bet)
    estimate, lwr, upr = (bet.shift + bet.scale * x for x in (bet.game.estimate, *confidence_sequence(bet.game, alpha)))
    verdict = _verdict(claim, log_e >= -math.log(alpha), lwr, upr)
    e_value = math.exp(min(max(log_e, -690), 690))
    return SafeAnswer(verdict, e_value, log_e / math.log(10), 1 / alpha, estimate, lwr, upr, 1 - alpha)


def general_answer(answers: Answers | Undefined, claim: Claim) -> GeneralAnswer | Undefined:
    if isinstance(answers, Undefined):
        return NO_KIND_OF_CORRELATION if isinstance(claim, Association) else answers
    result = claim.generalise(answers)
    if isinstance(result, Undefined):
        return result
    test, fit = result.contrast, result.fit
    p, interval = directed_p(test.t, test.df, claim.direction), t_interval(test.estimate, test.se, test.df)
    return GeneralAnswer(
        _verdict(claim, p <= ALPHA, interval.lwr, interval.upr),
        *(test.estimate, test.se, test.df, test.t, p, p, interval.lwr, interval.upr),
        n_participants=fit.n_participants,
        n_stimuli=result.n_stimuli,
        variance=fit.variance,
        note=singular_note(fit),
    )


def _adjust(answer: GeneralAnswer, p_adjusted: float, family: int) -> GeneralAnswer:
    # A reversal is a finding too, so it has to survive the adjustment.
    stands = p_adjusted <= ALPHA if answer.verdict == "supported" else family * both_tails(answer.t, answer.df) <= ALPHA
    return replace(answer, p_adjusted=p_adjusted, verdict=answer.verdict if stands else "undecided")


def judge(answers: Answers, hypotheses: Sequence[Hypothesis], stage: Stage | None = None) -> list[Outcome]:
    """Confirmatory hypotheses are one family and exploratory ones another. Secondary contrasts are unadjusted."""
    final = (stage or Stage()).sample(answers)

    def examine(claim: Claim | Undefined, family: int) -> Finding:
        if isinstance(claim, Undefined):
            return Finding(0, claim, claim, claim)
        safe = safe_answer(answers, claim, family)
        return Finding(claim.people(answers), paper_answer(answers, claim), safe, general_answer(final, claim))

    outcomes = {}
    for confirmatory in (True, False):
        members = [hypothesis for hypothesis in hypotheses if hypothesis.confirmatory == confirmatory]
        findings = [examine(hypothesis.primary, len(members)) for hypothesis in members]
        # A test that failed still counts in the family. A correlation never has one, so it does not.
        tested = [i for i, hypothesis in enumerate(members) if not isinstance(hypothesis.primary, Association)]
        generals = [findings[i].general for i in tested]
        adjusted = holm([1.0 if isinstance(general, Undefined) else general.p for general in generals])
        for i, general, p in zip(tested, generals, adjusted, strict=True):
            if not isinstance(general, Undefined):
                findings[i] = replace(findings[i], general=_adjust(general, p, len(tested)))
        for each, finding in zip(members, findings, strict=True):
            primary = examine(each.hidden, 1) if each.hidden else finding
            secondary = [examine(claim, 1) for claim in each.secondary]
            outcomes[each.key] = Outcome(each.key, each.statement, confirmatory, len(members), primary, secondary)
    return [outcomes[hypothesis.key] for hypothesis in hypotheses]


def log_evidence(answers: Answers, claim: Claim, first: int) -> float:
    """The log e-value as it stood when so many people had finished."""
    bet = claim.bet(answers, first)
    return 0.0 if isinstance(bet, Undefined) else _log_e(claim, bet)


def evidence_path(answers: Answers, claim: Claim) -> list[tuple[int, float]]:
    """The log10 e-value after the first n people, at evenly spread n."""
    points = 48 if isinstance(claim, Advantage) else 10  # The other games each need a search.
    sizes = np.unique(np.linspace(0, len(answers), points + 1).round().astype(int)).tolist()
    return [(n, log_evidence(answers, claim, n) / math.log(10)) for n in sizes]
