"""The demo's study: the paper's, with two more questions for the distance report, answered by simulated people."""

from collections.abc import Collection, Iterable, Mapping
from random import Random

from lab.members.models import Member
from lab.pictures.models import PictureSet
from survey.definition import ChoiceSection, DistanceSection, Option
from survey.layout import Column, Value
from survey.models import Origin, Study
from survey.paper import paper_study
from survey.paper_design import PAPER_N
from survey.paper_words import AGES, LANGUAGES, TRAVELS
from survey.responses import store_respondents
from survey.simulation import Effects, simulate
from survey.studies import create_study, publish

# Invented names, with invented scores for individualism.
FICTIONAL_COUNTRIES = {
    "Aldoria": 8, "Brevania": 16, "Calmira": 22, "Dovaria": 27, "Estovia": 33, "Fenmark": 41,
    "Galdria": 56, "Halvenia": 64, "Istrana": 69, "Jorvale": 74, "Kestria": 83, "Lunavia": 92,
}  # fmt: skip
LANGUAGE_CODES = ("en", *LANGUAGES)
HOME = (
    "Which of these fictional countries would you call home?",
    "Quale di questi paesi immaginari chiameresti casa?",
    "Welches dieser erfundenen Länder wäre Ihr Zuhause?",
    "この架空の国のうち、住むならどこを選びますか？",
    "أيّ هذه البلدان الخيالية تعدّه وطنًا لك؟",
)
DISTANCE = (
    "A robot comes to talk to you. Where should it stop?",
    "Un robot viene a parlarti. Dove dovrebbe fermarsi?",
    "Ein Roboter kommt, um mit Ihnen zu sprechen. Wo soll er stehen bleiben?",
    "ロボットが話しかけに来ます。どこで止まってほしいですか？",
    "يأتي روبوت ليتحدث إليك. أين ينبغي أن يتوقف؟",
)


def _distance(column: Column, values: Mapping[str, Value], random: Random) -> Value | None:
    if column.kind != "distance":
        return None
    country = str(values["home"])
    centimetres = 66 + 0.35 * FICTIONAL_COUNTRIES[country] + Random(country).gauss(0, 4) + random.gauss(0, 14)
    return round(min(max(centimetres, column.low), column.high))


# The shares of ages and of travel are those that the paper reports. The effects are invented.
EFFECTS = Effects(
    means={
        ("european", "E"): 1.0, ("european", "O"): -1.0, ("european", "E2O"): -0.8, ("european", "O2E"): 0.25,
        ("like", "E"): 0.3, ("like", "O"): -0.15, ("like", "E2O"): -0.3, ("like", "O2E"): 0.0,
        ("realistic", "GCult"): 0.6,
    },
    looks={"E": 1, "O2E": 1, "O": -1, "E2O": -1},
    shares={
        "age": dict(zip(AGES, (7.9, 21.9, 13.8, 20.4, 20.9, 11.5, 3.6), strict=True)),
        "travel": dict(zip(TRAVELS, (26, 48.5, 25.5), strict=True)),
    },
    picture_sd=0.22,
    careless=0.015,
    answer=_distance,
    leaning=lambda values: 0.12 if values.get("age") in ("under-20", "20-29") else 0.0,
)  # fmt: skip


def create_demo_study(
    owner: Member, sets: Iterable[PictureSet], own_cultures: Collection[str] = ("European",)
) -> Study:
    """Published and open, so that its link works. The simulated people stay apart from anyone who answers it."""
    paper = paper_study(sets, own_cultures=own_cultures, languages=LANGUAGE_CODES).definition
    countries = [Option(key=name, label=dict.fromkeys(LANGUAGE_CODES, name)) for name in FICTIONAL_COUNTRIES]
    more = [
        ChoiceSection(key="home", prompt=dict(zip(LANGUAGE_CODES, HOME, strict=True)), options=countries),
        DistanceSection(key="distance", prompt=dict(zip(LANGUAGE_CODES, DISTANCE, strict=True))),
    ]
    definition = paper.changed(sections=[*paper.sections, *more])
    study = create_study(owner=owner, name="Objects and cultures (demo)", definition=definition)
    version = publish(study, by=owner)
    people = simulate(version.layout, PAPER_N, seed=2021, effects=EFFECTS, drop_outs=31)
    store_respondents(version, people, origin=Origin.SIMULATED, batch="demo")
    return study
