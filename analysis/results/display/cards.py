"""A hypothesis as a card: a plain sentence, the effect, a plot and the three answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from analysis.results.display import apa
from analysis.results.display.blocks import Figure, Sentence, Table, Thumbnails
from analysis.results.display.claim_figures import claim_figures
from analysis.results.display.three_answers import (
    Answer,
    secondary_table,
    three_answers,
    verdict_of,
)
from analysis.results.display.wording import describe_effect, state
from analysis.stats.inquiry import Inquiry
from analysis.stats.outcomes import Undefined
from analysis.stats.verdicts import Outcome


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


def make_cards(inquiry: Inquiry, outcomes: Sequence[Outcome], thumbnails: Thumbnails) -> list[Card]:
    cards, answers = [], inquiry.answers
    for place, (hypothesis, outcome) in enumerate(zip(inquiry.hypotheses, outcomes, strict=True)):
        claim, finding = hypothesis.hidden or hypothesis.primary, outcome.primary
        three = three_answers(claim, finding, outcome.family, inquiry)
        verdict, tone = verdict_of(finding, inquiry.stage.closed)
        if isinstance(claim, Undefined):
            tested, effect, plots = "", claim.reason, []
        else:
            tested, effect = state(answers, claim), describe_effect(answers, claim, finding)
            plots = claim_figures(inquiry, f"h{place}", claim, thumbnails) if finding.n else []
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
                secondary=secondary_table(answers, hypothesis.secondary, outcome.secondary)
                if outcome.secondary
                else None,
            )
        )
    return cards
