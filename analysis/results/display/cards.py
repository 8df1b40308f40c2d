"""A hypothesis as a card: a plain sentence, the effect, a plot and the three answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from analysis.results.display import apa, figures
from analysis.results.display.blocks import Figure, Sentence, Table, Thumbnails
from analysis.stats.answers import Answers, Score
from analysis.stats.claims import Advantage, Association, Claim, Difference
from analysis.stats.classical import Mean, describe
from analysis.stats.exploration import item_means
from analysis.stats.inquiry import Inquiry
from analysis.stats.outcomes import ALPHA, Interval, Undefined
from analysis.stats.samples import summarise
from analysis.stats.ttests import OneSample, Pearson, Welch
from analysis.stats.verdicts import Finding, GeneralAnswer, Outcome, PaperAnswer, SafeAnswer, evidence_path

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


@dataclass(frozen=True)
class Card:
    key: str
    statement: str
    claim: str
    confirmatory: bool
    verdict: str
    tone: str
    effect: Sentence
    answers: Sequence[Answer]
    figures: Sequence[Figure]
    for_paper: Sentence
    secondary: Table | None

    @property
    def plain(self) -> str:
        heading = apa.as_text(f"{self.key}{'' if self.confirmatory else ' (exploratory)'}: {self.statement}")
        answers = [
            f"  {number}. {answer.title} [{answer.badge}]: {' '.join(line.plain for line in answer.lines)}"
            for number, answer in enumerate(self.answers, 1)
        ]
        return "\n".join([heading, apa.as_text(f"  {self.verdict}. {self.effect.text}"), *answers])


def _name(answers: Answers, score: Score, *, with_question: bool = True) -> str:
    group, versus = (answers.groups.get(key, key) for key in (score.group, score.versus))
    if score.question.section == "scores":
        return f"“{score.question.prompt}”"
    if score.question.is_choice:
        name = f"win share of {group}" + (f" against {versus}" if versus else "")
    else:
        name = f"rating of {group} minus {versus}" if versus else f"rating of {group or 'all pictures'}"
    name += f" ({score.object_class})" if score.object_class else ""
    return f"{name} on “{score.question.prompt}”" if with_question else name


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def state(answers: Answers, claim: Claim) -> str:
    """What exactly is tested."""
    if isinstance(claim, Association):
        way = {"greater": "rises with", "less": "falls with", "either": "correlates with"}[claim.direction]
        first = _name(answers, claim.x, with_question=claim.x.question != claim.y.question)
        return f"{_capital(first)} {way} {_name(answers, claim.y)}"
    if isinstance(claim, Difference):
        way = {"greater": "is higher in {} than in {}", "less": "is lower in {} than in {}"}.get(
            claim.direction, "differs between {} and {}"
        )
        return (
            f"{_capital(_name(answers, claim.score))} {way.format(f'“{claim.first.label}”', f'“{claim.second.label}”')}"
        )
    score = claim.score
    group, versus = (answers.groups.get(key, key) for key in (score.group, score.versus))
    said = (
        f"is rated above {versus}"
        if score.is_difference
        else f"wins most pairs{f' against {versus}' if versus else ''}"
    )
    return f"{group} {said}{f' ({score.object_class})' if score.object_class else ''} on “{score.question.prompt}”"


def _is_share(claim: Claim) -> bool:
    return isinstance(claim, Advantage) and claim.score.question.is_choice


def _estimate(claim: Claim, value: Interval, kind: str) -> str:
    places = 2 if not isinstance(claim, Association) else 3
    number = (apa.bounded if _is_share(claim) else apa.number)(value.estimate, places)
    label = "share" if _is_share(claim) else "covariance" if isinstance(claim, Association) else "difference"
    return f"{label} = {number}, {kind} {apa.interval(value.lwr, value.upr, places, unit=_is_share(claim))}"


def _r_is(test: Pearson | Undefined) -> str:
    if isinstance(test, Undefined):
        return test.reason.removesuffix(".")
    limits = f", 95% CI {apa.interval(test.lwr, test.upr, unit=True)}" if test.lwr is not None else ""
    return f"{apa.R}({test.df}) = {apa.bounded(test.r)}{limits}, {apa.p_is(test.p)}"


def _paper(claim: Claim, answer: PaperAnswer) -> Answer:
    result, test = answer.classical, answer.classical.test
    tails = "two-tailed" if claim.direction == "either" else "one-tailed"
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
        lines = [f"{method} {apa.t_is(test.t, test.df, answer.p)}, {tails}{size}."]
        if (
            result.anova
            and result.tukey
            and not isinstance(result.anova, Undefined)
            and not isinstance(result.tukey, Undefined)
        ):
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
    test = apa.t_is(answer.t, answer.df, answer.p) + (f" (Holm's {apa.p_is(answer.p_adjusted)})" if family > 1 else "")
    basis = f"From {apa.count(answer.n_participants)} and {answer.n_stimuli:,} {unit}"
    lines = [f"{basis}, {test}; {_estimate(claim, interval, '95% CI')}.", *filter(None, [answer.note])]
    badge = {"supported": "Supported", "opposite": "The other way"}.get(answer.verdict, "Not shown")
    return Answer(TITLES[2], badge, TONES[answer.verdict], [Sentence(line) for line in lines], interval)


def _three_answers(claim: Claim | Undefined, finding: Finding, family: int, inquiry: Inquiry) -> list[Answer]:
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


def _verdict(finding: Finding, closed: bool) -> tuple[str, str]:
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


def _effect(answers: Answers, claim: Claim, finding: Finding) -> str:
    people, safe = apa.count(finding.n), finding.safe
    if isinstance(claim, Association) and isinstance(finding.paper, PaperAnswer):
        result = finding.paper.classical
        if isinstance(test := result.test, Pearson):
            free = ", once each person's generosity is taken off" if result.raw else ""
            limits = f" (95% CI {apa.bounded(test.lwr)} to {apa.bounded(test.upr)})" if test.lwr is not None else ""
            return f"Among {people}, the two scores correlate at {apa.R} = {apa.bounded(test.r)}{limits}{free}."
    if isinstance(safe, Undefined) or isinstance(claim, Association):
        return next((each.reason for each in (safe, finding.paper) if isinstance(each, Undefined)), "")
    group, versus = (answers.groups.get(key, key) for key in (claim.score.group, claim.score.versus))
    if _is_share(claim):
        limits = f"plausibly {apa.percent(safe.lwr)} to {apa.percent(safe.upr)}"
        return f"{people} chose {group} in {apa.percent(safe.estimate)} of these pairs ({limits})."
    size, way = apa.number(abs(safe.estimate)), "above" if safe.estimate >= 0 else "below"
    lwr, upr = (safe.lwr, safe.upr) if safe.estimate >= 0 else (-safe.upr, -safe.lwr)
    limits = f"plausibly {apa.number(lwr)} to {apa.number(upr)}"
    if isinstance(claim, Difference):
        first, second = claim.first.label, claim.second.label
        return f"Among {people}, the score of “{first}” is {size} {way} that of “{second}” ({limits})."
    return f"{people} rated these {group} pictures {size} points {way} the {versus} ones ({limits})."


def _figures(inquiry: Inquiry, key: str, claim: Claim, thumbnails: Thumbnails) -> list[Figure]:
    answers = inquiry.answers
    if isinstance(claim, Association):
        if inquiry.smallest_cell:
            return []  # A dot is a person.
        versions = (
            {"As in the paper": claim.raw, "Free of rater generosity": claim} if claim.raw != claim else {"": claim}
        )
        return [
            Figure(
                f"{key}-{place}",
                f"{title}{': l' if title else 'L'}arger dots hold more people.",
                figures.scatter(
                    *each.points(answers), *(_capital(_name(answers, s, with_question=False)) for s in (each.x, each.y))
                ),
            )
            for place, (title, each) in enumerate(versions.items())
        ]
    score = claim.score
    sides = score.sides() if score.is_difference else (score,)
    if isinstance(claim, Difference):
        cells = {
            stratum.label: {
                side.group: figures.span(mean)
                for side in sides
                if isinstance(mean := describe(summarise(answers.score(side)[stratum.members])), Mean)
                and mean.n >= inquiry.smallest_cell
            }
            for stratum in (claim.first, claim.second)
        }
        return [Figure(key, "Means with 95% intervals.", figures.means(answers, score.question, cells))]
    columns = [column for side in sides for column in answers.columns_of(side)]
    items = [item for item in item_means(answers, columns, score.group) if item.n >= inquiry.smallest_cell]
    if score.question.is_choice:
        caption = "Each pair shown, with a 95% interval. Above the dotted line, the hypothesis holds for that pair."
        return [Figure(key, caption, figures.win_shares(answers, items, thumbnails))]
    groups = {
        side.group: figures.span(mean)
        for side in sides
        if isinstance(mean := describe(summarise(answers.score(side)), answers.origin), Mean)
    }
    caption = "Each picture is at its mean rating. A line is the group's mean, with a 95% interval."
    return [Figure(key, caption, figures.pictures_on_scale(answers, score.question, groups, items, thumbnails))]


def _secondary(answers: Answers, claims: Sequence[Claim], findings: Sequence[Finding]) -> Table:
    rows = []
    for claim, finding in zip(claims, findings, strict=True):
        paper, safe, general = finding.paper, finding.safe, finding.general
        if isinstance(safe, Undefined):
            rows.append([state(answers, claim), safe.reason])
            continue
        estimate = (apa.bounded if _is_share(claim) else apa.number)(safe.estimate)
        limits = apa.interval(safe.lwr, safe.upr, unit=_is_share(claim))
        ps = [apa.p_value(None if isinstance(each, Undefined) else each.p) for each in (paper, general)]
        rows.append([state(answers, claim), estimate, limits, ps[0], apa.e_value(safe.log10_e), ps[1]])
    reasons = dict.fromkeys(r.reason for f in findings for r in (f.paper, f.general) if isinstance(r, Undefined))
    columns = ["Contrast", "Effect", "95% sequence", f"1. Paper's {apa.P}", f"2. {apa.E}-value", f"3. Kind's {apa.P}"]
    note = " ".join(["Not adjusted. An e-value of 20 is the 5% level.", *(f"A dash: {reason}" for reason in reasons)])
    return Table("Secondary contrasts (exploratory)", columns, rows, note, folded=True)


def make_cards(inquiry: Inquiry, outcomes: Sequence[Outcome], thumbnails: Thumbnails) -> list[Card]:
    cards, answers = [], inquiry.answers
    for place, (hypothesis, outcome) in enumerate(zip(inquiry.hypotheses, outcomes, strict=True)):
        claim, finding = hypothesis.hidden or hypothesis.primary, outcome.primary
        three = _three_answers(claim, finding, outcome.family, inquiry)
        verdict, tone = _verdict(finding, inquiry.stage.closed)
        if isinstance(claim, Undefined):
            tested, effect, plots = "", claim.reason, []
        else:
            tested, effect = state(answers, claim), _effect(answers, claim, finding)
            plots = _figures(inquiry, f"h{place}", claim, thumbnails) if finding.n else []
        reported = [f"{each.title}: {' '.join(line.text for line in each.lines)}" for each in three]
        cards.append(
            Card(
                key=hypothesis.key,
                statement=hypothesis.statement or tested,
                claim=tested if hypothesis.statement else "",
                confirmatory=outcome.confirmatory,
                verdict=verdict,
                tone=tone,
                effect=Sentence(effect),
                answers=three,
                figures=plots,
                for_paper=Sentence(" ".join([f"{hypothesis.key}: {tested}.", effect, *reported])),
                secondary=_secondary(answers, hypothesis.secondary, outcome.secondary) if outcome.secondary else None,
            )
        )
    return cards


def evidence_figure(inquiry: Inquiry, outcomes: Sequence[Outcome]) -> Figure | None:
    paths, thresholds = {}, set()
    for hypothesis, outcome in zip(inquiry.hypotheses, outcomes, strict=True):
        if not isinstance(hypothesis.primary, Undefined) and isinstance(outcome.primary.safe, SafeAnswer):
            paths[hypothesis.key] = evidence_path(inquiry.answers, hypothesis.primary)
            thresholds.add(outcome.primary.safe.threshold)
    caption = (
        "A hypothesis is supported for these pictures while its line is in the shaded band, however often you look."
    )
    return Figure("evidence", caption, figures.evidence(paths, thresholds)) if paths else None
