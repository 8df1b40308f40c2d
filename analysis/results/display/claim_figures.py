"""Which figure shows which kind of claim."""

from collections.abc import Sequence

from analysis.results.display import figures
from analysis.results.display.blocks import Figure, Thumbnails
from analysis.results.display.wording import capital, name_score
from analysis.stats.answers import Answers, Score
from analysis.stats.claims import Association, Claim, Difference
from analysis.stats.classical import Mean, describe
from analysis.stats.exploration import item_means
from analysis.stats.inquiry import Inquiry
from analysis.stats.outcomes import Interval, Mask, Undefined
from analysis.stats.samples import summarise
from analysis.stats.verdicts import Outcome, SafeAnswer, evidence_path


def _scatters(answers: Answers, key: str, claim: Association) -> list[Figure]:
    versions = (
        {"As in the paper. ": claim.raw, "Free of rater generosity. ": claim} if claim.raw != claim else {"": claim}
    )
    plots = []
    for place, (title, each) in enumerate(versions.items()):
        axes = (capital(name_score(answers, score, with_question=False)) for score in (each.x, each.y))
        spec = figures.scatter(*each.points(answers), *axes)
        plots.append(Figure(f"{key}-{place}", f"{title}Larger dots hold more people.", spec))
    return plots


def _means(inquiry: Inquiry, sides: Sequence[Score], people: Mask | slice) -> dict[str, Interval]:
    answers = inquiry.answers
    return {
        side.group: figures.span(mean)
        for side in sides
        if isinstance(mean := describe(summarise(answers.score(side)[people]), answers.origin), Mean)
        and mean.n >= inquiry.smallest_cell
    }


def claim_figures(inquiry: Inquiry, key: str, claim: Claim, thumbnails: Thumbnails) -> list[Figure]:
    answers = inquiry.answers
    if isinstance(claim, Association):
        return [] if inquiry.smallest_cell else _scatters(answers, key, claim)  # A dot is a person.
    score = claim.score
    sides = score.sides() if score.is_difference else (score,)
    if isinstance(claim, Difference):
        cells = {stratum.label: _means(inquiry, sides, stratum.members) for stratum in (claim.first, claim.second)}
        return [Figure(key, "Means with 95% intervals.", figures.means(answers, score.question, cells))]
    columns = [column for side in sides for column in answers.columns_of(side)]
    items = [item for item in item_means(answers, columns, score.group) if item.n >= inquiry.smallest_cell]
    if score.question.is_choice:
        caption = "Each pair shown, with a 95% interval. Above the dotted line, the hypothesis holds for that pair."
        return [Figure(key, caption, figures.win_shares(answers, items, thumbnails))]
    caption = "Each picture is at its mean rating. A line is the group's mean, with a 95% interval."
    groups = _means(inquiry, sides, slice(None))
    return [Figure(key, caption, figures.pictures_on_scale(answers, score.question, groups, items, thumbnails))]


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
