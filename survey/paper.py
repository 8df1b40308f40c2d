"""The study of Zaino, Recchiuto and Sgorbissa (arXiv 2201.01565), made from whatever labelled pictures there are."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from random import Random

from django.db.models import Count, Q, QuerySet
from django.utils.text import slugify

from lab.errors import InputError
from lab.pictures.models import Picture, PictureSet
from survey import paper_words as words
from survey.definition import (
    ChoiceSection,
    Consent,
    Definition,
    Group,
    Option,
    Pair,
    PairSection,
    Points,
    Question,
    RatingQuestion,
    RatingSection,
    Rule,
    Section,
    Stimulus,
    Stratum,
    Text,
)  # fmt: skip
from survey.paper_design import CLASSES, GROUPS, PAPER_N, SCENE_GROUPS, paper_hypotheses


@dataclass(frozen=True)
class PaperStudy:
    definition: Definition
    missing: list[str]  # In sentences: what the paper's study has and this one lacks.


def cultures_in(sets: Iterable[PictureSet]) -> list[str]:
    """The cultures to choose the participants' own from, the commonest first."""
    counts = _drawn_on(sets).exclude(culture="").values_list("culture").annotate(pictures=Count("pk"))
    return [culture for culture, _ in counts.order_by("-pictures", "culture")]


def paper_study(
    sets: Iterable[PictureSet],
    *,
    own_cultures: Collection[str],
    adjective: str = "European",
    languages: Sequence[str] = ("en",),
    rated_per_group: int = 1,
    pairs_per_direction: int = 2,
    scenes: int = 8,
) -> PaperStudy:
    """Pictures of `own_cultures` form group E, and `adjective` names it in the questions.

    The counts are for each class, and default to the paper's.
    """
    own = {culture.casefold() for culture in own_cultures}
    pictures = list(_drawn_on(sets).select_related("made_from"))
    objects = [picture for picture in pictures if picture.kind == Picture.Kind.OBJECT]
    cells: dict[str, dict[str, list[Picture]]] = defaultdict(lambda: defaultdict(list))
    for picture in _spread_over_objects(objects):
        if group := _group_of(picture, own):
            cells[picture.object_class.casefold() or "object"][group].append(picture)

    cast = _Cast()
    missing = []
    if unplaced := len(objects) - sum(len(cell) for groups in cells.values() for cell in groups.values()):
        missing.append(
            f"{unplaced} of the pictures fit no group: they or their sources have no culture, "
            "or they were translated between two cultures on the same side."
        )
    rated, pairs = [], []
    for name in sorted(cells, key=lambda name: (CLASSES.index(name) if name in CLASSES else len(CLASSES), name)):
        groups = cells[name]
        paired = {group: groups[group][:pairs_per_direction] for group in ("E2O", "O2E")}
        seen = {_object(picture) for chosen in paired.values() for picture in chosen}
        for group, label in GROUPS.items():
            # As in the paper, nobody meets one object twice, unless there are too few.
            chosen = sorted(groups[group], key=lambda picture: _object(picture) in seen)[:rated_per_group]
            seen |= {_object(picture) for picture in chosen}
            rated += [cast.add(picture, group, name) for picture in chosen]
            if len(chosen) < rated_per_group:
                missing.append(
                    f"Class “{name}” has {len(chosen)} of {rated_per_group} pictures to rate in group {label}."
                )
        for group, chosen in paired.items():
            for picture in chosen:
                if picture.made_from:
                    pairs.append(cast.add(picture, group, name, source=cast.add(picture.made_from, group[0], name)))
            if len(chosen) < pairs_per_direction:
                direction = f"{group[0]} against {GROUPS[group]}"
                missing.append(f"Class “{name}” has {len(chosen)} of {pairs_per_direction} pairs of {direction}.")
    if absent := [name for name in CLASSES if name not in cells]:
        missing.append(f"There are no pictures of these classes of the paper: {', '.join(absent)}.")
    rooms = [
        Pair(key=f"room{number}", a=cast.add(translated, "GCult", ""), b=cast.add(pasted, "PCult", ""))
        for number, (translated, pasted) in enumerate(_room_pairs(pictures)[:scenes], 1)
    ]
    if len(rooms) < scenes:
        missing.append(f"There are {len(rooms)} of {scenes} rooms with both a translated and a pasted version.")
    if not cast.stimuli:
        raise InputError("No picture in these sets fits the study. Label them with a class and a culture first.")

    def text(english: str) -> Text:
        return words.translate(english, adjective, languages)

    sections = _sections(text, rated, pairs, rooms)
    hypotheses = paper_hypotheses(adjective, cast.groups(rated), cast.groups(pairs), bool(rooms))
    if untested := sorted({"H1", "H2", "H3", "H4"} - {hypothesis.key for hypothesis in hypotheses}):
        missing.append(f"Without those pictures the study can't test {', '.join(untested)}.")
    used = {stimulus.group for stimulus in cast.stimuli.values()}
    labels = GROUPS | {key: key for key in SCENE_GROUPS}
    young = Rule(section="age", any_of=["under-20", "20-29"])
    definition = Definition(
        languages=list(languages),
        title=text(words.TITLE),
        consent=Consent(text=text(words.CONSENT), minimum_age=18),
        debriefing=text(words.DEBRIEFING),
        groups=[Group(key=key, label=label) for key, label in labels.items() if key in used],
        stimuli=list(cast.stimuli.values()),
        sections=sections,
        strata=[
            Stratum(key="under30", label="Under 30", rule=young),
            Stratum(key="30plus", label="30 and over", rule=young.model_copy(update={"negate": True})),
        ],
        hypotheses=hypotheses,
        planned_n=PAPER_N,
    )
    return PaperStudy(definition, missing)


class _Cast:
    """The stimuli chosen so far, each picture once."""

    def __init__(self) -> None:
        self.stimuli: dict[str, Stimulus] = {}
        self._keys: dict[int, str] = {}
        self._numbers: Counter[str] = Counter()

    def groups(self, keys: list[str]) -> set[str | None]:
        return {self.stimuli[key].group for key in keys}

    def add(self, picture: Picture, group: str, object_class: str, source: str | None = None) -> str:
        if picture.pk not in self._keys:
            stem = f"{slugify(object_class)[:40].strip('_-') or 'picture' if object_class else 'room'}_{group}"
            self._numbers[stem] += 1
            self._keys[picture.pk] = f"{stem}_{self._numbers[stem]}"
        key = self._keys[picture.pk]
        self.stimuli[key] = Stimulus(
            key=key, picture=picture.sha256, name=picture.name, group=group, object_class=object_class, source=source
        )
        return key


def _drawn_on(sets: Iterable[PictureSet]) -> QuerySet[Picture]:
    """The pictures of the sets, and the sources that generated ones bring with them."""
    held = Picture.objects.filter(sets__in=list(sets))
    return Picture.objects.filter(Q(pk__in=held.values("pk")) | Q(pk__in=held.values("made_from"), made_from=None))


def _group_of(picture: Picture, own: set[str]) -> str | None:
    line = [picture.made_from, picture] if picture.made_from else [picture]
    if not all(link.culture for link in line):
        return None
    group = "2".join("E" if link.culture.casefold() in own else "O" for link in line)
    return group if group in GROUPS else None


def _object(picture: Picture) -> tuple[str, str]:
    source = picture.made_from or picture
    return source.culture, source.object_key or source.sha256


def _spread_over_objects(pictures: list[Picture]) -> list[Picture]:
    """In a repeatable random order, with every object's first view before any second view."""
    pictures = sorted(pictures, key=lambda picture: picture.sha256)
    Random(0).shuffle(pictures)
    views: Counter[object] = Counter()

    def view_number(picture: Picture) -> int:
        views[key := (_object(picture), picture.culture)] += 1
        return views[key]

    return sorted(pictures, key=view_number)


def _room_pairs(pictures: list[Picture]) -> list[tuple[Picture, Picture]]:
    """A translated and a pasted version of each room, for the same culture where there is such a pair."""
    rooms: dict[object, list[Picture]] = defaultdict(list)
    for picture in pictures:
        if picture.kind == Picture.Kind.SCENE and (room := picture.object_key or picture.made_from_id):
            rooms[room].append(picture)
    pairs = []
    for versions in rooms.values():
        translated = [picture for picture in versions if picture.method == Picture.Method.TRANSLATED]
        pasted = [picture for picture in versions if picture.method == Picture.Method.PASTED]
        if candidates := [(a, b) for a in translated for b in pasted]:
            pairs.append(max(candidates, key=lambda pair: (pair[0].culture == pair[1].culture, pair[0].pk, pair[1].pk)))
    return pairs


def _sections(text: words.Translator, rated: list[str], pairs: list[str], rooms: list[Pair]) -> list[Section]:
    def options(labels: dict[str, str]) -> list[Option]:
        return [Option(key=key, label=text(label)) for key, label in labels.items()]

    def rating(key: str, prompt: str, low: str, high: str) -> RatingQuestion:
        return RatingQuestion(key=key, prompt=text(prompt), scale=Points(labels=[text(low), text(high)]))

    sections: list[Section] = [
        ChoiceSection(key="age", title=text(words.ABOUT_YOU), prompt=text(words.AGE), options=options(words.AGES)),
        ChoiceSection(key="travel", prompt=text(words.TRAVEL), options=options(words.TRAVELS), same_screen=True),
    ]
    if rated:
        scales = [rating("european", *words.RATE_CULTURE), rating("like", *words.RATE_LIKING)]
        sections.append(RatingSection(key="ratings", stimuli=rated, questions=scales))
    if pairs:
        questions = [
            Question(key="european", prompt=text(words.CHOOSE_CULTURE)),
            Question(key="like", prompt=text(words.CHOOSE_LIKING)),
        ]
        sections.append(PairSection(key="pairs", stimuli=pairs, questions=questions))
    if rooms:
        questions = [Question(key="realistic", prompt=text(words.CHOOSE_REALISM))]
        sections.append(
            PairSection(key="scenes", pairing="listed", pairs=rooms, arrangement="stacked", questions=questions)
        )
    return sections
