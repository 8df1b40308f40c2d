"""The three answers to a hypothesis, in the words of a paper, and the verdict that they add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from analysis.results.display import apa
from analysis.results.display.blocks import Sentence, Table
from analysis.results.display.wording import is_share, state
from analysis.stats.anova import Anova, Range
from analysis.stats.answers import Answers
from analysis.stats.claims import Association, Claim
from analysis.stats.inquiry import Inquiry
from analysis.stats.outcomes import ALPHA, Interval, Undefined
from analysis.stats.ttests import OneSample, Pearson, Welch
from analysis.stats.verdicts import Finding, GeneralAnswer, PaperAnswer, SafeAnswer

TITLES = ("The paper's tests", "These pictures, safe to watch", "Pictures of this kind")
TONES = {"supported": "success", "opposite": "error", "undecided": ""}


@dataclass(frozen=True)
class Bar:
    """An interval and the null value, in per cent of a width that the card's three answers share."""

    left: str
    width: str
    dot: str
    null: str


@dataclass(frozen=True)
class Answer:
    title: str
    badge: str
    tone: str
    lines: Sequence[Sentence]
    interval: Interval | None = None
    bar: Bar | None = None
    leads: bool = False


def _estimate(claim: Claim, value: Interval, kind: str) -> str:
    places = 2 if not isinstance(claim, Association) else 3
    number = (apa.bounded if is_share(claim) else apa.number)(value.estimate, places)
    label = "share" if is_share(claim) else "covariance" if isinstance(claim, Association) else "difference"
    return f"{label} = {number}, {kind} {apa.interval(value.lwr, value.upr, places, unit=is_share(claim))}"


def _tails(claim: Claim) -> str:
    return "two-tailed" if claim.direction == "either" else "one-tailed"


def _r_is(test: Pearson | Undefined) -> str:
    if isinstance(test, Undefined):
        return test.reason.removesuffix(".")
    limits = f", 95% CI {apa.interval(test.lwr, test.upr, unit=True)}" if test.lwr is not None else ""
    return f"{apa.R}({test.df}) = {apa.bounded(test.r)}{limits}, {apa.p_is(test.p)}"


def _paper(claim: Claim, answer: PaperAnswer) -> Answer:
    result, test = answer.classical, answer.classical.test
    interval = None
    if isinstance(test, Pearson):
        lines = [f"Pearson's {_r_is(test)}."]
        if result.raw:
            lines = [f"Free of rater generosity, {_r_is(test)}.", f"Raw, as in the paper, {_r_is(result.raw)}."]
        elif isinstance(claim, Association) and {claim.x.question.section, claim.y.question.section} == {"ratings"}:
            lines.append("Generous raters alone can give this; with a baseline group for each score, they cannot.")
    else:
        interval = Interval(test.diff if isinstance(test, Welch) else test.mean, test.lwr, test.upr)
        method = "Against one half," if isinstance(test, OneSample) else "Welch's"
        size = f", {apa.D} = {apa.number(d.estimate)} {apa.interval(d.lwr, d.upr)}" if (d := result.d) else ""
        lines = [f"{method} {apa.t_is(test.t, test.df, answer.p)}, {_tails(claim)}{size}."]
        if isinstance(result.anova, Anova) and isinstance(result.tukey, Range):
            lines.append(f"ANOVA of all groups, {apa.f_is(result.anova)}; Tukey's {apa.p_is(result.tukey.p)}.")
    return Answer(
        TITLES[0], f"p {'<' if answer.p < ALPHA else '≥'} .05", "", [Sentence(line) for line in lines], interval
    )


def _safe(claim: Claim, answer: SafeAnswer, closed: bool) -> Answer:
    interval = Interval(answer.estimate, answer.lwr, answer.upr)
    limits = _estimate(claim, interval, f"{apa.level(answer.confidence)} confidence sequence")
    line = Sentence(f"{apa.e_is(answer.log10_e)}, where {answer.threshold:,.0f} is needed; {limits}.")
    badge = {"supported": "Supported", "opposite": "The other way"}.get(
        answer.verdict, "Not shown" if closed else "Not yet"
    )
    return Answer(TITLES[1], badge, TONES[answer.verdict], [line], None if isinstance(claim, Association) else interval)


def _general(claim: Claim, answer: GeneralAnswer, family: int) -> Answer:
    interval = Interval(answer.estimate, answer.lwr, answer.upr)
    unit = "pairs" if not isinstance(claim, Association) and claim.score.question.is_choice else "pictures"
    adjusted = f" (Holm's {apa.p_is(answer.p_adjusted)})" if family > 1 else ""
    test = f"{apa.t_is(answer.t, answer.df, answer.p)}, {_tails(claim)}{adjusted}"
    basis = f"From {apa.count(answer.n_participants)} and {answer.n_stimuli:,} {unit}"
    lines = [f"{basis}, {test}; {_estimate(claim, interval, '95% CI')}.", *filter(None, [answer.note])]
    badge = {"supported": "Supported", "opposite": "The other way"}.get(answer.verdict, "Not shown")
    return Answer(TITLES[2], badge, TONES[answer.verdict], [Sentence(line) for line in lines], interval)


def three_answers(claim: Claim | Undefined, finding: Finding, family: int, inquiry: Inquiry) -> list[Answer]:
    if isinstance(claim, Undefined) or not finding.n:
        return []
    results = finding.paper, finding.safe, finding.general
    answers = [
        Answer(title, "No answer", "", [Sentence(result.reason if isinstance(result, Undefined) else "")])
        for title, result in zip(TITLES, results, strict=True)
    ]
    if isinstance(finding.paper, PaperAnswer):
        answers[0] = _paper(claim, finding.paper)
    if isinstance(finding.safe, SafeAnswer):
        answers[1] = _safe(claim, finding.safe, inquiry.stage.closed)
    if isinstance(finding.general, GeneralAnswer):
        answers[2] = _general(claim, finding.general, family)
    elif not isinstance(claim, Association) and not inquiry.stage.is_final(len(inquiry.answers)):
        answers[2] = replace(answers[2], badge="Waiting")
    leading = 2 if inquiry.stage.closed and isinstance(finding.general, GeneralAnswer) else 1
    answers[leading] = replace(answers[leading], leads=True)

    ends = [claim.null, *(end for answer in answers if (i := answer.interval) for end in (i.lwr, i.upr))]

    def place(value: float) -> float:
        return 4 + 92 * (value - min(ends)) / ((max(ends) - min(ends)) or 1)

    def bar(of: Interval) -> Bar:
        parts = place(of.lwr), place(of.upr) - place(of.lwr), place(of.estimate), place(claim.null)
        return Bar(*(f"{part:.1f}%" for part in parts))

    return [replace(answer, bar=bar(answer.interval)) if answer.interval else answer for answer in answers]


def verdict_of(finding: Finding, closed: bool) -> tuple[str, str]:
    safe, general = (None if isinstance(each, Undefined) else each.verdict for each in (finding.safe, finding.general))
    if closed and general == "supported":
        return "Supported for pictures of this kind", "success"
    if safe == "supported":
        if general == "supported":
            return "Supported for these pictures and their kind", "success"
        return (
            ("Supported for these pictures only", "accent") if general else ("Supported for these pictures", "success")
        )
    if safe == "opposite" or (closed and general == "opposite"):
        return "The answers point the other way", "error"
    if safe is None:
        return "No verdict", ""
    return "Not shown" if closed else "Too early to say", ""


def secondary_table(answers: Answers, claims: Sequence[Claim], findings: Sequence[Finding]) -> Table:
    rows = []
    for claim, finding in zip(claims, findings, strict=True):
        paper, safe, general = finding.paper, finding.safe, finding.general
        if isinstance(safe, Undefined):
            rows.append([state(answers, claim), safe.reason])
            continue
        estimate = (apa.bounded if is_share(claim) else apa.number)(safe.estimate)
        limits = apa.interval(safe.lwr, safe.upr, unit=is_share(claim))
        ps = [apa.p_value(None if isinstance(each, Undefined) else each.p) for each in (paper, general)]
        rows.append([state(answers, claim), estimate, limits, ps[0], apa.e_value(safe.log10_e), ps[1]])
    reasons = dict.fromkeys(r.reason for f in findings for r in (f.paper, f.general) if isinstance(r, Undefined))
    columns = ["Contrast", "Effect", "95% sequence", f"1. Paper's {apa.P}", f"2. {apa.E}-value", f"3. Kind's {apa.P}"]
    note = " ".join(["Not adjusted. An e-value of 20 is the 5% level.", *(f"A dash: {reason}" for reason in reasons)])
    return Table("Secondary contrasts (exploratory)", columns, rows, note, folded=True)
