"""The dashboard's results for a file or a data frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from analysis.stats.answers import Answers, Question
from analysis.stats.claims import Hypothesis
from analysis.stats.classical import compare_every_rating, compare_ratings, compare_shares, group_scores
from analysis.stats.crossed import plain_model
from analysis.stats.exploration import BetweenStrata, compare_strata, rank, side_bias
from analysis.stats.inquiry import Inquiry
from analysis.stats.layouts import COLUMNS, MAX_CELLS, Layout, LongTable, read_long
from analysis.stats.outcomes import Mask, Undefined, to_json
from analysis.stats.strata import Stratum, Trait
from analysis.stats.studies import Questions, Translator
from lab.errors import InputError
from lab.tables import Table, fold, read_table
from survey.age_bands import is_under_30
from survey.paper_design import paper_hypotheses

if TYPE_CHECKING:
    import pandas as pd

MAX_COUNTED = 250  # People are counted by every column that has at most this many values.


@dataclass(frozen=True, eq=False)
class FileAnalysis:
    layout: Layout
    inquiry: Inquiry
    started: int
    incomplete: list[str]  # The ids of the people left out for not finishing.
    with_incomplete: Answers | None
    by: Sequence[Stratum]  # The strata that were asked for. They do not overlap.
    notes: list[str]

    def document(self) -> dict[str, Any]:
        """Every result as plain data, at full precision."""
        answers = self.inquiry.answers
        if self.layout == "full":
            document = self.inquiry.document()
        else:
            describe = _describe_ratings if self.layout == "ratings" else _describe_pairs
            document = {"groups": list(answers.groups), **self.inquiry.document(()), **describe(answers)}
            if self.by:
                document["strata"] = {stratum.key: describe(answers.take(stratum.members)) for stratum in self.by}
            if (everyone := self.with_incomplete) is not None:
                for question in everyone.questions("ratings"):
                    document["questions"][question.key]["lmer_with_incomplete"] = plain_model(everyone, question)
        if self.by:
            document["between_strata"] = {
                section: {question.key: self.between(question) for question in answers.questions(section)}
                for section in dict.fromkeys(question.section for question in answers.questions())
            }
        counts = {key: _count(trait) for key, trait in answers.traits.items() if len(trait.levels) <= MAX_COUNTED}
        people = {"started": self.started, "left_out": self.started - len(answers), "incomplete": self.incomplete}
        document["participants"] = counts | document["participants"] | people
        plain: dict[str, Any] = to_json({"format": 1, "layout": self.layout, "notes": self.notes, **document})
        return plain

    def between(self, question: Question) -> dict[str, BetweenStrata]:
        scores = group_scores(answers := self.inquiry.answers, question)
        origin = 0 if question.is_choice else answers.origin
        return {group: compare_strata(values, self.by, origin) for group, values in scores.items()}


def _count(trait: Trait) -> dict[str, int]:
    counts = np.bincount(trait.codes[trait.codes >= 0], minlength=len(trait.levels)).tolist()
    return {level: count for level, count in zip(trait.levels, counts, strict=True) if count}


def _describe_ratings(answers: Answers) -> dict[str, Any]:
    return {
        "questions": {
            question.key: {
                **to_json(compare_ratings(group_scores(answers, question), origin=answers.origin)),
                "lmer": plain_model(answers, question),
                "every_rating": compare_every_rating(answers, question),
            }
            for question in answers.questions("ratings")
        }
    }


def _describe_pairs(answers: Answers) -> dict[str, Any]:
    columns, answered = range(len(answers.items)), ~np.isnan(answers.values)
    rankings = rank(answers, columns, by_picture=False)
    apart = "The items fall into sets that were never compared with each other. See `rankings`."
    return {
        "n_comparisons": int(answered.sum()),
        "n_participants": int(answered.any(axis=1).sum()),
        **(to_json(rankings[0]) if len(rankings) == 1 else {"reason": apart, "rankings": rankings}),
        "win_share": compare_shares(group_scores(answers, answers.questions()[0])),
        "side_bias": side_bias(answers, columns),
    }


def _age_strata(age: Trait, notes: list[str]) -> list[Stratum]:
    """The paper's two, from ages or from bands such as "<20", "20-29" and "70+"."""
    young = [is_under_30(level) for level in age.levels]
    if unclear := [f"“{level}”" for level, side in zip(age.levels, young, strict=True) if side is None]:
        ages = ", ".join(unclear[:5]) + (f" and {len(unclear) - 5:,} more" if unclear[5:] else "")
        notes.append(f"People of age {ages} are in neither age stratum, since that is not clearly under 30 or not.")
    return [
        Stratum(key, label, np.isin(age.codes, [code for code, side in enumerate(young) if side is wanted]))
        for key, label, wanted in (("under30", "Under 30", True), ("30plus", "30 and over", False))
    ]


def _paper_hypotheses(answers: Answers) -> list[Hypothesis]:
    def groups(*sections: Any) -> set[str | None]:
        return {group for question in answers.questions(*sections) for group in answers.groups_of(question)}

    declared = paper_hypotheses("European", groups("ratings"), groups("pairs"), "GCult" in groups("scenes"))
    questions: Questions = {(question.section, question.key): question for question in answers.questions()}
    translator = Translator(answers, questions, lambda stratum: Stratum(stratum.key, "", np.zeros(len(answers), bool)))
    found = [translator.hypothesis(hypothesis, confirmatory=False) for hypothesis in declared]
    return [hypothesis for hypothesis in found if not isinstance(hypothesis.primary, Undefined)]


def _flag(long: LongTable, name: str) -> Mask | None:
    """A column of 0 and 1 in Brushstroke's own export."""
    trait = long.traits.get(name)
    if trait is None or not set(trait.levels) <= {"0", "1"}:
        return None
    return np.isin(trait.codes, [code for code, level in enumerate(trait.levels) if level == "1"])


def _trait(answers: Answers, name: str) -> Trait:
    for key, trait in answers.traits.items():
        if fold(key) == fold(name):
            return trait
    known = f"These have: {', '.join(answers.traits)}" if answers.traits else "No column of this table has"
    raise InputError(f"To divide people by “{name}”, it must be a column with one value a person. {known}.")


def analyze(
    source: "str | Path | Table | pd.DataFrame",
    *,
    encoding: str | None = None,
    keep_incomplete: bool = False,
    by: str | None = None,
    cuts: Sequence[str | float] = (),
) -> FileAnalysis:
    """Reads ratings, pairs or the paper's layout. `by` names a column to divide people by, at `cuts` if given."""
    if not isinstance(source, Table):
        content = source if isinstance(source, str | Path) else source.to_csv(index=False).encode()
        expected = [name for names in COLUMNS.values() for name in names]
        source = read_table(content, encoding="utf-8" if isinstance(content, bytes) else encoding, expect=expected)
    if cuts and not by:
        raise InputError("Cut points need a column to cut. Name it with --by.")
    long, notes = read_long(source), list(source.notes)
    everyone = np.ones(len(long.ids), bool)
    excluded, marked = _flag(long, "excluded"), _flag(long, "complete")
    eligible = everyone if excluded is None else ~excluded
    if keep_incomplete or long.layout == "pairs":
        complete = everyone
    else:
        complete = long.answered_everything() if marked is None else marked
    if marked is None and not complete.any():
        item, count = long.rarest_item()
        raise InputError(
            f"Nobody in {source.source} answered all {len(long.items):,} items: “{item.question.key}” about "
            f"“{' and '.join(item.pictures)}” has {count} of {len(long.ids):,} answers. If that is a slip, correct it; "
            "if people saw different pictures, add --incomplete."
        )
    answers = long.answers(eligible & complete)
    incomplete = sorted(long.ids[person] for person in np.flatnonzero(eligible & ~complete).tolist())
    if incomplete:
        notes.append(f"Left out {len(incomplete):,} of {len(long.ids):,} people, who did not answer every item.")
    if not eligible.all():
        notes.append(f"Left out {int((~eligible).sum()):,} of {len(long.ids):,} people, who are marked as excluded.")
    if (version := answers.traits.get("version")) and len(_count(version)) > 1:
        notes.append("The file has several versions of a study, which are pooled. Use --by version to see them apart.")

    if (sample := answers.traits.get("sample")) and "simulated" in (origins := _count(sample)):
        if len(origins) > 1:
            raise InputError(f"{source.source} mixes simulated people with others. Keep one value of “sample”.")
        notes.append("These participants are simulated. No person gave these answers.")

    inquiry, asked = Inquiry(answers), _trait(answers, by).split([str(cut) for cut in cuts]) if by else []
    if long.layout == "full":
        ages = _age_strata(answers.traits["age"], notes) if "age" in answers.traits else []
        inquiry = replace(inquiry, strata=ages, hypotheses=_paper_hypotheses(answers))
    wanted = long.layout == "ratings" and incomplete and len(long.ids) * len(long.items) <= MAX_CELLS
    inquiry = replace(inquiry, strata=[*inquiry.strata, *asked])
    with_incomplete = long.answers(eligible) if wanted else None
    return FileAnalysis(long.layout, inquiry, len(long.ids), incomplete, with_incomplete, asked, notes)
