"""The planner's results for what a reader typed, for the page and for the API."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from analysis.results.display import apa
from analysis.results.display.blocks import Table
from analysis.results.display.cards import Card, make_cards
from analysis.results.forms import MAX_POINTS
from analysis.stats.claims import Hypothesis
from analysis.stats.inquiry import Inquiry
from analysis.stats.outcomes import ALPHA, Undefined
from analysis.stats.planning import MAX_PEOPLE, MAX_PICTURES, DryRun, Plan, dry_run, general_power, plan
from analysis.stats.simulation import Scenario, simulate
from survey.definition import Definition, PairSection, RatingSection
from survey.layout import Layout

PEOPLE, PICTURES = (20, 50, 100, 200, 400, 1000), (2, 4, 8, 16, 32, 64)


@dataclass(frozen=True)
class Planned:
    scenario: Scenario
    hypotheses: int
    power: float
    plan: Plan
    dry_run: DryRun | None


def design_of(draft: Definition) -> dict[str, Any]:
    """What the draft already says, as the planner's starting values."""
    values: dict[str, Any] = {"hypotheses": max(len(draft.hypotheses), 1)}
    if draft.planned_n:
        values["people"] = min(max(draft.planned_n, 2), MAX_PEOPLE)
    section = next((each for each in draft.sections if isinstance(each, RatingSection | PairSection)), None)
    screens = [screen for screen in Layout(draft).screens if screen.sections[0] is section]
    if section and screens:
        kinds = len({frozenset(stimulus.group for stimulus in screen.stimuli) for screen in screens})
        values["kind"] = "ratings" if isinstance(section, RatingSection) else "pairs"
        if isinstance(section, RatingSection) and section.questions:
            scale = section.questions[0].scale
            values["points"] = min(scale.last - scale.first + 1, MAX_POINTS)
        values["pictures"] = min(max(len(screens) // kinds, 2), MAX_PICTURES)
        if section.per_person:
            values["shown"] = min(max(section.per_person // kinds, 1), MAX_PICTURES)
    return values


def make_plan(query: Mapping[str, Any]) -> Planned:
    """`query` is what `PlanQuery` gives."""
    sizes = {field.name: query[field.name] for field in fields(Scenario) if field.name in query}
    scenario = Scenario(effect=query["difference"] if query["kind"] == "ratings" else query["share"] - 0.5, **sizes)
    hypotheses, tried = query["hypotheses"], None
    if query["seed"] is not None:
        # About the same work whatever the size.
        work = scenario.people * scenario.pictures * (scenario.pictures if scenario.shown else 1) + scenario.pictures**3
        tried = dry_run(scenario, min(max(2_000_000 // work, 1), 100), np.random.default_rng(query["seed"]), hypotheses)
    return Planned(
        scenario, hypotheses, query["power"], plan(scenario, power=query["power"], hypotheses=hypotheses), tried
    )


def _power(power: float) -> str:
    """No design is certain to succeed."""
    return "> 99%" if power > 0.99 else apa.percent(power)


def advice(planned: Planned) -> dict[str, str]:
    scenario, found, wanted = planned.scenario, planned.plan, apa.percent(planned.power)
    unit = "pictures a group" if scenario.kind == "ratings" else "pairs"
    by_pictures = f"{found.pictures_general} {unit} with {scenario.people:,} people" if found.pictures_general else ""
    by_people = f"{found.people_general:,} people with {scenario.pictures} {unit}" if found.people_general else ""
    if by_pictures or by_people:
        general = f"For {wanted} power you need {', or '.join(filter(None, [by_pictures, by_people]))}."
    else:
        general = f"Neither more people alone nor more pictures alone would reach {wanted}."
    if by_pictures and not by_people:
        general += f" With {scenario.pictures} {unit}, even {MAX_PEOPLE:,} people would not be enough."
    needed = f"about {found.people_safe:,}" if found.people_safe else f"more than {MAX_PEOPLE:,}"
    return {
        "general": general,
        "safe": f"For {wanted} power you need {needed} people.",
        "power_general": _power(found.power_general),
        "power_safe": _power(found.power_safe),
    }


def power_table(planned: Planned) -> Table:
    scenario, alpha = planned.scenario, ALPHA / planned.hypotheses
    people, pictures = sorted({*PEOPLE, scenario.people}), sorted({*PICTURES, scenario.pictures})
    rows = [
        [str(k), *(_power(general_power(replace(scenario, people=n, pictures=k), alpha)) for n in people)]
        for k in pictures
    ]
    columns = ["Pictures a group" if scenario.kind == "ratings" else "Pairs", *(f"{n:,}" for n in people)]
    title = "Power for a claim about pictures of this kind, by the number of people"
    return Table(title, columns, rows, f"One-tailed, at α = {apa.bounded(alpha, 4)}.")


def example_card(planned: Planned, seed: int) -> Card:
    """The first study of the dry run, as the dashboard would show it."""
    scenario = planned.scenario
    hypothesis = Hypothesis("Dry run", "One simulated study", scenario.claim)
    # The other hypotheses only take their shares of α.
    others = [Hypothesis(str(number), "", Undefined("")) for number in range(1, planned.hypotheses)]
    inquiry = Inquiry(simulate(scenario, np.random.default_rng(seed)), hypotheses=[hypothesis, *others])
    return make_cards(inquiry, inquiry.outcomes(), {})[0]
