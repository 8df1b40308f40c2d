"""Studies and participants for the tests of this package."""

import json
import secrets

from django.test import Client

from lab.pictures.models import PictureSet
from survey.definition import Definition
from survey.studies import create_study, publish


def en(text):
    return {"en": text}


def choice(key, *options, **more):
    options = [{"key": option, "label": en(option.title())} for option in options or ("yes", "no")]
    return {"type": "choice", "key": key, "prompt": en(f"Your {key}?"), "options": options, **more}


def asking(kind, key, **more):
    return {"type": kind, "key": key, "prompt": en(f"Your {key}?"), **more}


def rating(stimuli, key="rate", **more):
    scale = {"labels": [en("Not at all"), en("A lot")]}
    questions = [{"key": "like", "prompt": en("Do you like it?"), "scale": scale}]
    return {"type": "rating", "key": key, "stimuli": list(stimuli), "questions": questions, **more}


def pairs(stimuli, key="choose", **more):
    questions = [{"key": "like", "prompt": en("Which do you like more?")}]
    return {"type": "pairs", "key": key, "stimuli": list(stimuli), "questions": questions, **more}


def cast(n, make_picture=None, **options):
    """Groups and stimuli: n originals o0, o1..., each with a generated picture g0, g1..."""
    stimuli = []
    for i in range(n):
        stimuli += [
            {"key": f"o{i}", "group": "original"},
            {"key": f"g{i}", "group": "generated", "source": f"o{i}"},
        ]
    for stimulus in stimuli if make_picture else ():
        picture = make_picture(name=f"{stimulus['group']}-{stimulus['key']}.png", **options)
        stimulus |= {"picture": picture.sha256, "name": picture.name}
    return {"groups": [{"key": "original"}, {"key": "generated"}], "stimuli": stimuli}


def define(*sections, **more):
    return Definition.parse({"title": en("A study"), "sections": list(sections), **more})


def published(owner, *sections, **more):
    study = create_study(owner=owner, name="A study", definition=define(*sections, **more))
    publish(study, by=owner)
    return study


def every_kind(make_picture=None):
    """The arguments of `define` for a study with one section of every type."""
    statements = [
        {"key": "a", "prompt": en("I like museums.")},
        {"key": "b", "prompt": en("Art bores me."), "reverse": True},
    ]
    worded = {"points": 3, "labels": [en("Disagree"), en("Neither agree nor disagree"), en("Agree")]}
    long_scales = [
        {
            "key": "seven",
            "prompt": en("How old does it look?"),
            "scale": {"points": 7, "first": -3, "labels": [en("New"), en("Ancient")]},
        },
        {
            "key": "eleven",
            "prompt": en("Would you buy it?"),
            "scale": {"points": 11, "first": 0, "labels": [en("Never"), en("Surely")]},
        },
    ]
    return {
        "sections": [
            {
                "type": "text",
                "key": "intro",
                "title": en("Welcome"),
                "body": en("Look **closely**.\n\n- at shapes\n- at [colours](https://example.org)"),
            },
            choice("pet", "cat", "dog", "none", shuffle=True),
            choice("rooms", "kitchen", "hall", "study", multiple=True, same_screen=True),
            asking("number", "height", minimum=0.5, maximum=2.5, whole=False, unit=en("m")),
            asking("country", "country", same_screen=True),
            asking("scale", "taste", items=statements, scale=worded, shuffle=True),
            rating(["o0"], questions=long_scales),
            choice("check", "blue", "red", type="attention", correct="blue"),
            pairs(["g0"]),
            pairs(["g1"], key="rooms2", arrangement="stacked"),
            asking("distance", "distance"),
            asking("free_text", "comment"),
        ],
        **cast(2, make_picture),
    }


def paper_set(make_picture, classes=("vase", "sofa", "pillow", "lamp"), each=4, rooms=8):
    pictures = PictureSet.objects.create(name="Stimuli")
    for name in classes:
        for source, target in (("European", "Chinese"), ("Chinese", "European")):
            for _ in range(each):
                original = make_picture(into=pictures, object_class=name, culture=source)
                make_picture(into=pictures, made_from=original, culture=target)
    for _ in range(rooms):
        room = make_picture(kind="scene")
        for method in ("translated", "pasted"):
            make_picture(into=pictures, made_from=room, method=method)
    return pictures


def first_answers(form):
    """A valid reply to a form of a script."""
    parts = sorted((part for part in form["parts"] if "field" in part), key=lambda part: part["field"])
    usual = {"pair": 0, "free_text": "Fine", "country": "IT"}
    return [
        part["first"] if part["type"] == "scale"
        else ([0] if part["multiple"] else 0) if part["type"] == "choice"
        else usual.get(part["type"], part.get("least") or 1)
        for part in parts
    ]  # fmt: skip


class Visitor:
    """Speaks to the server as the participant's script does."""

    def __init__(self, study, *, pilot=False, query=""):
        study.refresh_from_db()
        self.client, self.token, self.query = Client(), secrets.token_hex(16), query
        self.slug, self.version = (study.pilot_slug, study.piloted) if pilot else (study.slug, study.current)

    def post(self, path, **body):
        response = self.client.post(f"/s/{path}/", json.dumps({"token": self.token, **body}), "application/json")
        self.status, self.report = response.status_code, response.json()
        self.script = self.report.get("script", getattr(self, "script", None))
        self.position = self.report.get("position", getattr(self, "position", None))
        return self

    def start(self, **changes):
        body = {"consent": True, "adult": True, "version": self.version.pk, "language": "en", "query": self.query}
        return self.post(f"{self.slug}/start", **body | changes)

    def answer(self, *answers, position=None, ms=3000):
        position = self.position if position is None else position
        answers = list(answers) or first_answers(self.script["forms"][self.script["steps"][position]["form"]])
        return self.post("save", screens=[{"position": position, "answers": answers, "ms": ms}])

    def resume(self):
        return self.post("save", screens=[], resume=True)

    def finish(self, ms=3000):
        while not self.outcome:
            assert self.answer(ms=ms).status == 200, self.report
        return self

    @property
    def outcome(self):
        return self.report.get("ending", {}).get("outcome")

    @property
    def error(self):
        return self.status, self.report["error"]["code"]
