"""A claim and its effect in plain words."""

from analysis.results.display import apa
from analysis.stats.answers import Answers, Score
from analysis.stats.claims import Advantage, Association, Claim, Difference
from analysis.stats.outcomes import Undefined
from analysis.stats.ttests import Pearson
from analysis.stats.verdicts import Finding, PaperAnswer
from survey.paper_design import MEANINGS


def name_score(answers: Answers, score: Score, *, with_question: bool = True) -> str:
    group, versus = (answers.groups.get(key, key) for key in (score.group, score.versus))
    if score.question.section == "scores":
        return f"“{score.question.prompt}”"
    if score.question.is_choice:
        name = f"win share of {group}" + (f" against {versus}" if versus else "")
    else:
        name = f"rating of {group} minus {versus}" if versus else f"rating of {group or 'all pictures'}"
    name += f" ({score.object_class})" if score.object_class else ""
    return f"{name} on “{score.question.prompt}”" if with_question else name


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def state(answers: Answers, claim: Claim) -> str:
    """What exactly is tested."""
    if isinstance(claim, Association):
        way = {"greater": "rises with", "less": "falls with", "either": "correlates with"}[claim.direction]
        first = name_score(answers, claim.x, with_question=claim.x.question != claim.y.question)
        return f"{capital(first)} {way} {name_score(answers, claim.y)}"
    if isinstance(claim, Difference):
        first, second = f"“{claim.first.label}”", f"“{claim.second.label}”"
        way = {
            "greater": f"is higher in {first} than in {second}",
            "less": f"is lower in {first} than in {second}",
            "either": f"differs between {first} and {second}",
        }[claim.direction]
        return f"{capital(name_score(answers, claim.score))} {way}"
    score = claim.score
    group, versus = (answers.groups.get(key, key) for key in (score.group, score.versus))
    said = (
        f"is rated above {versus}"
        if score.is_difference
        else f"wins most pairs{f' against {versus}' if versus else ''}"
    )
    return f"{group} {said}{f' ({score.object_class})' if score.object_class else ''} on “{score.question.prompt}”"


def is_share(claim: Claim) -> bool:
    return isinstance(claim, Advantage) and claim.score.question.is_choice


def describe_effect(answers: Answers, claim: Claim, finding: Finding) -> str:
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
    if is_share(claim):
        limits = f"plausibly {apa.percent(safe.lwr)} to {apa.percent(safe.upr)}"
        return f"{people} chose {group} in {apa.percent(safe.estimate)} of these pairs ({limits})."
    size, way = apa.number(abs(safe.estimate)), "above" if safe.estimate >= 0 else "below"
    lwr, upr = (safe.lwr, safe.upr) if safe.estimate >= 0 else (-safe.upr, -safe.lwr)
    limits = f"plausibly {apa.number(lwr)} to {apa.number(upr)}"
    if lwr < 0:
        limits = f"plausibly anything from {apa.number(-safe.lwr)} below to {apa.number(safe.upr)} above"
    if isinstance(claim, Difference):
        first, second = claim.first.label, claim.second.label
        return f"Among {people}, the score of “{first}” is {size} {way} that of “{second}” ({limits})."
    return f"{people} rated these {group} pictures {size} points {way} the {versus} ones ({limits})."


def explain_groups(answers: Answers) -> str:
    """The paper's template has codes for its groups. Any other study has the researcher's own words."""
    if not answers.groups.keys() <= MEANINGS.keys() or not answers.groups.keys() & {"E2O", "O2E", "GCult"}:
        return ""
    return "; ".join(f"{label}: {MEANINGS[key]}" for key, label in answers.groups.items()) + "."
