"""Simulated participants for any definition. No Django here, and nothing is stored.

A rating is a group's mean, plus the picture's own appeal, the person's generosity, their taste for the group, and
noise. A choice between two pictures is logistic in the difference of the same terms.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from math import exp
from random import Random

from lab.errors import InputError
from survey.definition import Stimulus
from survey.layout import MAX_NUMBER, Column, Layout, Value
from survey.plans import Plan, make_plan
from survey.records import Respondent

MAX_PEOPLE = 100_000
COUNTRIES = ("IT", "DE", "JP", "EG", "GB", "US", "IN", "BR")
COMMENTS = ("Simulated comment: some pictures were hard to tell apart.", "Simulated comment: that was quick.")


@dataclass(frozen=True)
class Effects:
    """What is true of the simulated world. By default no group differs. Sizes are in points of a five-point scale."""

    means: Mapping[tuple[str, str], float] = field(default_factory=dict)  # By (question, group), from the midpoint.
    looks: Mapping[str, float] = field(default_factory=dict)  # By group: its loading on one taste that groups share.
    shares: Mapping[str, Mapping[str, float]] = field(
        default_factory=dict
    )  # By section, how often each option is chosen.
    picture_sd: float = 0.3
    person_sd: float = 0.5
    taste_sd: float = 0.3
    noise_sd: float = 0.85
    careless: float = 0.0  # The share of people who rush, and give the same answer throughout.
    # Called with a column, the person's values so far and the generator. Any value it returns is the answer.
    answer: Callable[[Column, Mapping[str, Value], Random], Value | None] | None = None
    # Called with a person's values so far: how much more they lean towards the shared look.
    leaning: Callable[[Mapping[str, Value]], float] | None = None


def simulate(
    layout: Layout, people: int, *, seed: int = 0, effects: Effects | None = None, drop_outs: int = 0
) -> list[Respondent]:
    """So many people who complete, and so many who leave, on plans balanced as real ones are. Quotas are ignored."""
    if not 0 <= people + drop_outs <= MAX_PEOPLE:
        raise InputError(f"Simulate at most {MAX_PEOPLE:,} people at a time.")
    world = _World(layout, effects or Effects(), Random(seed))
    leaving = set(world.random.sample(range(people + drop_outs), drop_outs))
    conditions = [condition.key for condition in layout.definition.conditions] or [""]
    counts: Counter[str] = Counter()
    start = datetime.now(UTC) - timedelta(minutes=5 * (people + drop_outs) + 60)
    made: list[Respondent] = []
    screened = 0
    while len(made) < people + drop_outs:
        condition = min(conditions, key=lambda key: counts[f"condition {key}"])
        plan = make_plan(layout, world.random.getrandbits(63), counts, condition)
        assert plan is not None
        stop = world.random.randrange(len(plan.steps) or 1) if len(made) in leaving else len(plan.steps) + 1
        person = _Person(world, plan).respond(start + timedelta(minutes=5 * len(made)), stop)
        if person is None:
            if (screened := screened + 1) > 1000 + 50 * len(made):
                raise InputError("The screening rules turn away nearly every simulated person. Check them.")
            continue
        made.append(person)
        if person.complete:
            counts.update(plan.places())
    return made


class _World:
    def __init__(self, layout: Layout, effects: Effects, random: Random) -> None:
        self.layout, self.effects, self.random = layout, effects, random
        self.appeal: dict[tuple[str, str], float] = {}
        for column in layout.select("rating", "pair"):
            for stimulus in column.stimuli:
                mean = effects.means.get((column.question, stimulus.group or ""), 0.0)
                self.appeal.setdefault((column.question, stimulus.key), random.gauss(mean, effects.picture_sd))


class _Person:
    def __init__(self, world: _World, plan: Plan) -> None:
        self.world, self.plan, self.effects, self.random = world, plan, world.effects, world.random
        self.values: dict[str, Value] = {}
        self.careless = self.random.random() < self.effects.careless
        self._traits: dict[object, float] = {}

    def respond(self, started_at: datetime, stop: int) -> Respondent | None:
        """None if they are screened out."""
        layout, times = self.world.layout, []
        pace = (450 if self.careless else 4200) * exp(self.random.gauss(0, 0.25))
        position = -1
        while (position := self.plan.next_position(position + 1, lambda: self.values)) < min(
            stop, len(self.plan.steps)
        ):
            screen, shown = self.plan.steps[position]
            self.values |= shown
            for column in screen.columns:
                if column.is_answer and (value := self._answer(column)) is not None:
                    self.values[column.key] = value
            times.append((screen.key, round(pace * exp(self.random.gauss(0, 0.35)))))
        if any(layout.passes(rule, self.values) for rule in layout.definition.screen_out):
            return None
        complete = stop > len(self.plan.steps)
        return Respondent(
            values=self.values,
            times=times,
            condition=self.plan.condition,
            language=layout.definition.languages[0],
            started_at=started_at,
            finished_at=started_at + timedelta(milliseconds=sum(ms for _, ms in times)) if complete else None,
            complete=complete,
        )

    def _trait(self, name: object, sd: float) -> float:
        if name not in self._traits:
            self._traits[name] = self.random.gauss(0, sd)
        return self._traits[name]

    def _worth(self, question: str, stimulus: Stimulus) -> float:
        effects, key = self.effects, (question, stimulus.group)
        if key not in self._traits:
            if look := effects.looks.get(stimulus.group or ""):
                leaning = effects.leaning(self.values) if effects.leaning else 0.0
                self._traits[key] = look * (self._trait(("look", question), effects.taste_sd) + leaning)
            else:
                self._traits[key] = self.random.gauss(0, effects.taste_sd)
        return self.world.appeal[question, stimulus.key] + self._traits[key]

    def _point(self, column: Column, level: float) -> int:
        level = 0.0 if self.careless else level + self.random.gauss(0, self.effects.noise_sd)
        point = (column.low + column.high) / 2 + level * (column.high - column.low) / 4
        return int(min(max(round(point), column.low), column.high))

    def _answer(self, column: Column) -> Value | None:
        random, effects = self.random, self.effects
        if effects.answer and (value := effects.answer(column, self.values, random)) is not None:
            return value
        match column.kind:
            case "rating":
                generosity = self._trait(column.question, effects.person_sd)
                return self._point(column, generosity + self._worth(column.question, column.stimuli[0]))
            case "pair" if self.careless:
                return self.values[f"{column.screen}:side"]
            case "pair":
                a, b = column.stimuli
                lead = self._worth(column.question, a) - self._worth(column.question, b)
                return (a if random.random() < 1 / (1 + exp(-lead)) else b).key
            case "scale":
                return self._point(column, self._trait(("scale", column.section), 0.9) * (-1 if column.reverse else 1))
            case "attention" if not self.careless:
                return column.correct
            case "choice" | "attention":
                shares = effects.shares.get(column.section) or dict.fromkeys(column.levels, 1.0)
                return random.choices(list(shares), list(shares.values()))[0]
            case "tick":
                ticks = self.world.layout.screen[column.screen].columns
                *others, last = (c.key for c in ticks if c.kind == "tick" and c.section == column.section)
                needed = column.required and column.key == last and not any(self.values[key] for key in others)
                return int(needed or random.random() < 0.4)
            case "country":
                return random.choice(COUNTRIES)
            case "text":
                return (
                    random.choice(COMMENTS)[: int(column.high)] if column.required or random.random() < 0.05 else None
                )
        low = column.low if column.low > -MAX_NUMBER else min(0, column.high - 100)
        high = column.high if column.high < MAX_NUMBER else low + 100
        number = random.triangular(low, high, low + (high - low) / 3)
        return min(max(round(number, None if column.whole else 2), column.low), column.high)
