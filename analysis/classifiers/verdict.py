"""The one test that the report stands on, and its outcome in plain words."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from analysis.classifiers.features import Bools, Floats
from analysis.classifiers.report import Finding, Verdict
from analysis.classifiers.scores import Term, Truth, auc, balanced_accuracy, estimate

SMALL, LARGE = 0.05, 0.15  # in AUC


def reach_verdict(
    scores: Sequence[Sequence[Sequence[Floats]]], tests: Sequence[Truth], cultures: Sequence[str]
) -> Verdict:
    """`scores[learner][trained on][tested on]` are the scores of the two single-culture models.

    One model may beat the other just by the luck of its training rows, and an interval over test rows knows nothing
    of that. But where culture does not matter, what that luck adds to the gap on one test set it takes from the gap
    on the other. So the mean of the two gaps is tested, and never either alone.
    """
    share = 1 / (2 * len(scores))
    own = [Term(share, test, learner[test][test]) for learner in scores for test in (0, 1)]
    foreign = [Term(-share, test, learner[1 - test][test]) for learner in scores for test in (0, 1)]
    gap, learned = estimate(own + foreign, tests), estimate(own, tests, null=0.5)
    foreign_auc = sum(share * auc(tests[term.test].target, term.scores) for term in foreign)

    pair = f"“{cultures[0]}” and “{cultures[1]}”"
    explanation = (
        f"On the same test rows, a model trained on their own culture reaches an AUC of {learned.value:.2f} on "
        f"average, and one trained on the other culture {foreign_auc:.2f}. Guessing gives 0.50."
    )
    finding: Finding
    if gap.low > 0:
        size = "large" if gap.value >= LARGE else "moderate" if gap.value >= SMALL else "small"
        finding, headline = "gap", f"Culture changes what a model learns here: the gap between {pair} is {size}."
    elif learned.low <= 0.5:
        finding, headline = "unlearned", "The models do no better than guessing, so no culture gap could show."
        explanation += " More rows or more telling features would be needed."
    elif gap.high < SMALL:
        finding, headline = "none", f"Models carry over between {pair}: any culture gap is small."
    else:
        finding, headline = "unclear", f"These rows show no clear culture gap between {pair}."
        explanation += f" A gap of up to {gap.high:.2f} is still possible; more rows would narrow that."
    return Verdict(finding, headline, explanation, gap, learned.value, foreign_auc)


def mind_answers(verdict: Verdict, said: Sequence[Sequence[Sequence[Bools]]], tests: Sequence[Truth]) -> Verdict:
    """AUC knows only the order of rows. A foreign model can keep that, and still say no to every one of them."""
    own, foreign = (
        fmean(balanced_accuracy(tests[test].target, learner[test ^ other][test]) for learner in said for test in (0, 1))
        for other in (0, 1)
    )
    if verdict.finding not in ("none", "unclear") or own - foreign < LARGE:
        return verdict
    headline = "No clear gap shows in how models rank these rows, but their yes-or-no answers carry over badly."
    explanation = (
        f"{verdict.explanation} Yet balanced accuracy falls from {own:.2f} to {foreign:.2f}, "
        "so a model may need a new cut-off for the other culture."
    )
    return replace(verdict, finding="unclear", headline=headline, explanation=explanation)
