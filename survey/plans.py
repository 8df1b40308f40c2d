"""One person's way through a study: their condition, screens, order and sides. No Django here."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random
from typing import Any, NamedTuple, Self

from survey.definition import DistanceSection, PairSection, PictureSection
from survey.layout import Layout, Screen, Value, shuffled_parts


class Step(NamedTuple):
    screen: Screen
    shown: Mapping[str, Value]  # The values of its side, place and start columns.

    @property
    def flipped(self) -> bool:
        """Whether a pair's second picture is on the left or on top."""
        return len(self.screen.stimuli) == 2 and self.shown[f"{self.screen.key}:side"] != self.screen.stimuli[0].key


@dataclass(frozen=True)
class Plan:
    layout: Layout
    seed: int
    condition: str
    steps: Sequence[Step]  # Rules on answers may still skip some.

    def dump(self) -> dict[str, Any]:
        index = self.layout.screen_index
        steps = [
            [index[screen.key], *(c.codes[shown[c.key]] for c in screen.columns if not c.is_answer)]
            for screen, shown in self.steps
        ]
        return {"format": 1, "seed": self.seed, "condition": self.condition, "steps": steps}

    @classmethod
    def load(cls, layout: Layout, data: Mapping[str, Any]) -> Self:
        steps = []
        for index, *codes in data["steps"]:
            screen = layout.screens[index]
            columns = [column for column in screen.columns if not column.is_answer] if codes else []
            steps.append(Step(screen, {c.key: c.values[code] for c, code in zip(columns, codes, strict=True)}))
        return cls(layout, data["seed"], data["condition"], steps)

    def places(self) -> Counter[str]:
        """What this person adds to the counts that `make_plan` balances."""
        places = Counter({f"condition {self.condition}": 1})
        for step in self.steps:
            section = step.screen.sections[0]
            if isinstance(section, PictureSection) and section.per_person:
                places[f"shown {self.condition} {step.screen.key}"] = 1
            if isinstance(section, PairSection):
                places[f"flipped {self.condition} {step.screen.key}"] = 1 if step.flipped else -1
        return places

    def screen_at(self, position: int) -> str:
        return self.steps[position].screen.key if position < len(self.steps) else ""

    def next_position(self, position: int, values: Callable[[], Mapping[str, Value]]) -> int:
        """The first step from this one on that the person's answers don't skip. Asks for those only if it must."""
        while position < len(self.steps):
            rule = self.steps[position].screen.sections[0].show_if
            if rule is None or self.layout.passes(rule, values(), self.condition):
                break
            position += 1
        return position

    def requires_more(self, position: int, values: Callable[[], Mapping[str, Value]]) -> bool:
        """Whether the path from this step on has a required item, supposing that optional ones stay unanswered."""
        while (position := self.next_position(position, values)) < len(self.steps):
            if self.steps[position].screen.required:
                return True
            position += 1
        return False


def make_plan(layout: Layout, seed: int, counts: Mapping[str, int], condition: str | None = None) -> Plan | None:
    """The plan that best evens out `counts`, the sum of other people's `places`. None if every condition is full."""
    random = Random(seed)
    if condition is None:
        taken = {c.key: counts.get(f"condition {c.key}", 0) for c in layout.definition.conditions}
        free = [c.key for c in layout.definition.conditions if c.quota is None or taken[c.key] < c.quota]
        if taken and not free:
            return None
        condition = min(free, key=lambda key: (taken[key], random.random()), default="")
    steps: list[Step] = []
    for _, run in groupby(layout.screens, key=lambda screen: screen.sections[0].key):
        screens = list(run)
        section = screens[0].sections[0]
        if section.conditions and condition not in section.conditions:
            continue
        if not isinstance(section, PictureSection):
            steps.append(Step(screens[0], _arrange_form(screens[0], random)))
            continue
        if section.per_person and section.per_person < len(screens):
            screens = _least_shown(screens, section.per_person, counts, f"shown {condition} ", random)
        if section.shuffle:
            random.shuffle(screens)
        if isinstance(section, PairSection):
            flipped = _choose_flips(screens, counts, f"flipped {condition} ", random)
            steps += [Step(s, {f"{s.key}:side": s.stimuli[s in flipped].key}) for s in screens]
        else:
            steps += [Step(screen, {}) for screen in screens]
    return Plan(layout, seed, condition, steps)


def _by_groups(screens: list[Screen]) -> list[list[Screen]]:
    kinds = defaultdict(list)
    for screen in screens:
        kinds[tuple(stimulus.group for stimulus in screen.stimuli)].append(screen)
    return list(kinds.values())


def _least_shown(screens: list[Screen], n: int, counts: Mapping[str, int], prefix: str, random: Random) -> list[Screen]:
    """The least shown screens. Among those shown equally often, each group gives in proportion to its size."""
    rank = {}
    for kind in _by_groups(screens):
        kind.sort(key=lambda screen: (counts.get(prefix + screen.key, 0), random.random()))
        offset = random.random()
        for place, screen in enumerate(kind):
            rank[screen] = (counts.get(prefix + screen.key, 0), (place + offset) / len(kind))
    chosen = set(sorted(screens, key=rank.__getitem__)[:n])
    return [screen for screen in screens if screen in chosen]


def _choose_flips(screens: list[Screen], counts: Mapping[str, int], prefix: str, random: Random) -> set[Screen]:
    """Half of each kind of pair, so that sides are even within the person: those flipped least for other people."""
    flipped: set[Screen] = set()
    for kind in _by_groups(screens):
        kind.sort(key=lambda screen: (counts.get(prefix + screen.key, 0), random.random()))
        half, odd = divmod(len(kind), 2)
        if odd and counts.get(prefix + kind[half].key, 0) + random.choice((-0.5, 0.5)) < 0:
            half += 1
        flipped.update(kind[:half])
    return flipped


def _arrange_form(screen: Screen, random: Random) -> dict[str, Value]:
    shown: dict[str, Value] = {}
    for section in screen.sections:
        keys = shuffled_parts(section)
        random.shuffle(keys)
        shown |= {f"{section.key}.{key}:place": place for place, key in enumerate(keys, 1)}
        if isinstance(section, DistanceSection):
            shown[f"{section.key}:start"] = random.randint(section.minimum, section.maximum)
    return shown
