"""Answers together with what is asked of them, and the paper's tables for them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from analysis.stats.answers import Answers, Question
from analysis.stats.claims import Association, Claim, Difference, Hypothesis
from analysis.stats.classical import RatingTests, ShareTests, compare_ratings, compare_shares, group_scores
from analysis.stats.crossed import PlainModel, plain_model
from analysis.stats.outcomes import Floats, Integers, Undefined, to_json
from analysis.stats.samples import present
from analysis.stats.strata import Stratum
from analysis.stats.verdicts import Outcome, Stage, judge

ALL = "all"
PARTS = ("paper", "repeated", "lmer", "hypotheses")
Tests = TypeVar("Tests")
Cells = dict[str, dict[str, Tests | Undefined]]  # By class, then by stratum.


def _key(name: str, kind: str) -> str:
    """Keeps a class or stratum that happens to be called "all" apart from the pooled one."""
    return f"{name} ({kind})" if name == ALL else name


@dataclass(frozen=True, eq=False)
class Inquiry:
    answers: Answers
    strata: Sequence[Stratum] = ()
    hypotheses: Sequence[Hypothesis] = ()
    stage: Stage = field(default_factory=Stage)
    smallest_cell: int = 0  # Results about fewer people than this are hidden.

    @property
    def people(self) -> dict[str, Stratum]:
        """Everyone, then each stratum."""
        everyone = Stratum(ALL, "Everyone", np.ones(len(self.answers), dtype=bool))
        return {ALL: everyone} | {_key(stratum.key, "stratum"): stratum for stratum in self.strata}

    @property
    def correlated_groups(self) -> tuple[str, str] | None:
        """The groups whose correlation stands in every table: those of the first hypothesis about one."""
        for hypothesis in self.hypotheses:
            if isinstance(claim := hypothesis.primary, Association) and "" != claim.x.group != claim.y.group != "":
                return claim.x.group, claim.y.group
        return None

    def _cells(self, question: Question, test: Callable[[Mapping[str, Floats]], Tests]) -> Cells[Tests]:
        cells: Cells[Tests] = {}
        for object_class in [*self.answers.classes(question), ""]:
            everyone = group_scores(self.answers, question, object_class)
            row = cells[_key(object_class, "class") or ALL] = {}
            hide_all, hide_strata = self._to_hide(everyone)
            for key, stratum in self.people.items():
                scores = everyone if key == ALL else {g: values[stratum.members] for g, values in everyone.items()}
                row[key] = self._hidden if hide_all or (hide_strata and key != ALL) else test(scores)
        return cells

    def rating_tables(self, question: Question, *, within: bool = False) -> Cells[RatingTests]:
        groups, origin = self.correlated_groups, self.answers.origin
        return self._cells(question, lambda scores: compare_ratings(scores, groups, origin=origin, within=within))

    def share_tables(self, question: Question) -> Cells[ShareTests]:
        groups = self.correlated_groups
        return self._cells(question, lambda scores: compare_shares(scores, groups))

    def plain_models(self, question: Question) -> dict[str, PlainModel | Undefined]:
        return {
            key: plain_model(self.answers if key == ALL else self.answers.take(stratum.members), question)
            for key, stratum in self.people.items()
        }

    def outcomes(self) -> list[Outcome]:
        return judge(self.answers, self.hypotheses, self.stage)

    def document(self, parts: Sequence[str] = PARTS) -> dict[str, Any]:
        """The results as JSON. `repeated` adds the within-person tests to the paper's tables."""
        ratings, document = self.answers.questions("ratings"), dict[str, Any]()
        strata = {key: int(stratum.members.sum()) for key, stratum in self.people.items()}
        document["participants"] = {"completed": len(self.answers), "strata": strata}
        if "paper" in parts or "repeated" in parts:
            document["ratings"] = {q.key: self.rating_tables(q, within="repeated" in parts) for q in ratings}
            document["pairs"] = {q.key: self.share_tables(q) for q in self.answers.questions("pairs")}
            document["scenes"] = {q.key: self.share_tables(q)[ALL] for q in self.answers.questions("scenes")}
        if "lmer" in parts:
            document["lmer"] = {question.key: self.plain_models(question) for question in ratings}
        if "hypotheses" in parts:
            document["hypotheses"] = self.outcomes()
        plain: dict[str, Any] = to_json(document)
        return plain

    @property
    def _hidden(self) -> Undefined:
        return Undefined(f"Hidden, since it would describe fewer than {self.smallest_cell} people.")

    def _exposes(self, scores: Sequence[Floats]) -> bool:
        return any(0 < len(present(each)) < self.smallest_cell for each in scores)

    def _to_hide(self, scores: Mapping[str, Floats]) -> tuple[bool, bool]:
        """Whether to hide a class's results, and whether to hide its strata.

        Subtracting visible strata from each other or from everyone would give a hidden one away, so they are all
        hidden if any set of people that they mark out between them is too small.
        """
        if not self.smallest_cell:
            return False, False
        described = list(scores.values())
        if (groups := self.correlated_groups) and scores.keys() >= set(groups):
            described.append(scores[groups[0]] + scores[groups[1]])  # Known for those who are in the correlation.
        sizes = np.concatenate([[], *(np.bincount(self._regions[~np.isnan(values)]) for values in described)])
        return self._exposes(described), bool(((sizes > 0) & (sizes < self.smallest_cell)).any())

    @cached_property
    def _regions(self) -> Integers:
        """The same number for people who are in exactly the same strata."""
        memberships = np.column_stack([stratum.members for stratum in self.people.values()])
        return np.unique(memberships, axis=0, return_inverse=True)[1]

    def _claim_exposes(self, claim: Claim | Undefined) -> bool:
        if isinstance(claim, Undefined):
            return False
        if isinstance(claim, Association):
            return self._exposes(claim.points(self.answers))
        if isinstance(claim, Difference):
            first, second = claim.samples(self.answers)
            rest = self.answers.score(claim.score)[claim.first.members == claim.second.members]
            return self._exposes([first, second, rest])
        others = group_scores(self.answers, claim.score.question, claim.score.object_class)
        return self._exposes([self.answers.score(claim.score), *others.values()])

    def hiding(self, smallest_cell: int) -> Self:
        """For readers outside the lab, who are not told the pictures' names either."""
        guarded = replace(self, answers=replace(self.answers, picture_names={}), smallest_cell=smallest_cell)
        hypotheses = [
            replace(
                each,
                hidden=guarded._hidden if guarded._claim_exposes(each.primary) else None,
                secondary=tuple(claim for claim in each.secondary if not guarded._claim_exposes(claim)),
            )
            for each in self.hypotheses
        ]
        return replace(guarded, hypotheses=hypotheses)
