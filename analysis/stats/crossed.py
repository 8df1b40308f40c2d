"""Which mixed model answers which question about pictures of a kind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from analysis.stats.anova import FTest
from analysis.stats.answers import Answers, Item, Question, Score
from analysis.stats.mixed import MAX_COLUMNS, Estimate, Fit, fit_crossed
from analysis.stats.outcomes import TOO_FEW_GROUPS, Comparison, Floats, Mask, Undefined, too_few

VARIES = {
    "participant": "people's levels",
    "taste": "people's tastes",
    "stimulus": "pictures",
    "pair": "pairs",
    "stimulus_by_stratum": "pictures' appeal to one stratum or the other",
    "pair_by_stratum": "pairs' appeal to one stratum or the other",
}
# A slope on strata coded +1 and -1. Nested effects, (1 | stimulus:stratum), would forbid a negative correlation
# between the strata, and reject 6.6% of true nulls where that correlation is zero.
OPPOSED = np.array([[1.0, -1.0], [-1.0, 1.0]])
TOO_WIDE = Undefined(f"The mixed model takes up to {MAX_COLUMNS:,} pictures or pairs. Choose one class of object.")


@dataclass(frozen=True)
class PlainModel:
    """lmerTest's value ~ group + (1 | participant) + (1 | stimulus). The first group is the reference."""

    n_obs: int
    n_participants: int
    n_stimuli: int
    singular: bool
    note: str | None
    reml_criterion: float
    variance: dict[str, float]
    anova: FTest
    fixed: dict[str, Estimate]
    contrasts: list[Comparison[Estimate]]


@dataclass(frozen=True)
class Generalised:
    contrast: Estimate
    fit: Fit
    n_stimuli: int


def singular_note(fit: Fit) -> str | None:
    if not fit.vanished:
        return None
    what = " or between ".join(VARIES[name] for name in fit.vanished)
    return f"The fit is singular: it finds no more variation between {what} than noise gives, and takes it as zero."


def plain_model(answers: Answers, question: Question, object_class: str = "") -> PlainModel | Undefined:
    columns = answers.columns(question, "", object_class)
    values = answers.values[:, columns]
    answered = ~np.isnan(values).all(axis=0)
    if not answered.any():
        return too_few(0, 2)
    labels = [answers.items[column].groups[0] for column in np.array(columns)[answered].tolist()]
    groups = [group for group in answers.groups if group in labels]
    if len(groups) < 2:
        return TOO_FEW_GROUPS
    if len(labels) == len(groups):
        return Undefined("Each group has one picture, so a group's effect cannot be told from its picture's.")
    if len(labels) > MAX_COLUMNS:
        return TOO_WIDE
    cells = np.array([groups.index(label) for label in labels])
    fit = fit_crossed(values[:, answered], cells, {"stimulus": np.eye(len(labels))}, taste=False)
    if isinstance(fit, Undefined):
        return fit
    unit = dict(zip(groups, np.eye(len(groups)), strict=True))
    intercept = replace(fit, means=fit.means + answers.origin).contrast(unit[groups[0]])
    return PlainModel(
        n_obs=fit.n_obs,
        n_participants=fit.n_participants,
        n_stimuli=len(labels),
        singular=bool(fit.vanished),
        note=singular_note(fit),
        reml_criterion=fit.reml_criterion,
        variance=fit.variance,
        anova=fit.f_test(),
        fixed={"intercept": intercept} | {g: fit.contrast(unit[g] - unit[groups[0]]) for g in groups[1:]},
        contrasts=[Comparison(a, b, fit.contrast(unit[a] - unit[b])) for a, b in combinations(groups, 2)],
    )


def _picture_effects(items: Sequence[Item], group: str) -> dict[str, Floats]:
    """Covariances between columns. A picture that is in several pairs carries its effect into each."""
    if len(items[0].pictures) == 1:
        return {"stimulus": np.eye(len(items))}
    place = {picture: i for i, picture in enumerate({picture: 0 for item in items for picture in item.pictures})}
    effects: dict[str, Floats] = {"pair": np.eye(len(items))}
    if len(place) < 2 * len(items):
        signs = np.zeros((len(items), len(place)))
        for row, item in zip(signs, items, strict=True):
            row[[place[picture] for picture in item.pictures]] = [1 if g == group else -1 for g in item.groups]
        effects["stimulus"] = signs @ signs.T
    return effects


def _one_picture(items: Sequence[Item]) -> bool:
    """Whether some group is stood for by a single picture."""
    shown = {each for item in items for each in zip(item.groups, item.pictures, strict=True)}
    groups = [group for group, _ in shown]
    return any(groups.count(group) == 1 for group in set(groups))


def generalise(answers: Answers, score: Score, strata: tuple[Mask, Mask] | None = None) -> Generalised | Undefined:
    """A score's distance from neutral, or its difference between two strata, over people and pictures alike.

    Ratings: value ~ group + (1 | participant) + (1 | participant:group) + (1 | stimulus), on the groups compared.
    Pairs: won ~ 1 + (1 | participant) + (1 | pair), where a person's level is their taste for the group.
    With strata, every cell has its own mean, and every picture effect has a slope on the stratum.
    """
    sides = score.sides() if score.is_difference else (score,)
    items = [answers.items[column] for side in sides for column in answers.columns_of(side)]
    if len(items) * (2 if strata else 1) > MAX_COLUMNS:
        return TOO_WIDE
    blocks = [answers.block(side) for side in sides]
    values = np.hstack(blocks)
    cells = np.repeat(np.arange(len(sides)), [block.shape[1] for block in blocks])
    weights = np.array([1.0, -1.0])[: len(sides)]
    effects = _picture_effects(items, score.group)
    if strata:
        values = np.hstack([np.where(members[:, None], values, np.nan) for members in strata])
        cells, weights, items = np.append(cells, cells + len(sides)), np.append(weights, -weights), items * 2
        shared = {name: np.kron(np.ones((2, 2)), kernel) for name, kernel in effects.items()}
        effects = {f"{name}_by_stratum": np.kron(OPPOSED, kernel) for name, kernel in effects.items()} | shared

    kept = np.flatnonzero(~np.isnan(values).all(axis=0))
    by_cell = [[items[column] for column in kept if cells[column] == cell] for cell in range(len(weights))]
    if not all(by_cell):
        return Undefined("One side of this comparison has no answers.")
    if any(map(_one_picture, by_cell)):
        return Undefined("A group has only one picture here, so its effect cannot be told from that picture's.")
    distinct: dict[str, Floats] = {}
    for name, kernel in effects.items():
        # Where the strata saw different pictures, an effect and its slope are one.
        if not any(np.array_equal(kernel[np.ix_(kept, kept)], other) for other in distinct.values()):
            distinct[name] = kernel[np.ix_(kept, kept)]
    fit = fit_crossed(values[:, kept], cells[kept], distinct, taste=len(sides) == 2)
    if isinstance(fit, Undefined):
        return fit
    null = 0 if strata else score.neutral
    contrast = replace(fit, means=fit.means - null).contrast(weights)
    return Generalised(replace(contrast, estimate=contrast.estimate + null), fit, len({items[c] for c in kept}))
