"""The documents that robots send and get."""

import math
from typing import Any

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers as s

from robotadmin.phrases import PROMPTS
from robotadmin.robots import BUTTONS

_LARGEST_ID = 2**63 - 1


def _named(name: str, **options: Any) -> s.Serializer[Any]:
    return inline_serializer(name, {"id": s.IntegerField(), "name": s.CharField()}, **options)


class StateSerializer(s.Serializer[Any]):
    revision = s.CharField(help_text="Changes whenever anything else does. The ETag is this, in quotes.")
    robot = s.CharField()
    person = _named("ServedPerson", allow_null=True)
    picture = inline_serializer(
        "ShownPicture",
        {
            "url": s.CharField(help_text="The path of a JPEG within 1280 × 800. It needs no header."),
            "culture": s.CharField(),
            "fallback": s.BooleanField(help_text="Whether the original stands in for a missing variant."),
        },
        allow_null=True,
    )
    caption = s.CharField(allow_blank=True)
    step = inline_serializer(
        "ShownStep",
        {"sequence": s.CharField(), "number": s.IntegerField(), "count": s.IntegerField()},
        allow_null=True,
    )
    choice = inline_serializer(
        "ShownPair",
        {
            "kind": s.CharField(help_text="pictures or distance"),
            "number": s.IntegerField(),
            "count": s.IntegerField(),
            "options": inline_serializer(
                "PairOption",
                {"picture_url": s.CharField(allow_null=True), "distance_m": s.FloatField(allow_null=True)},
                many=True,
            ),
        },
        allow_null=True,
    )
    distance_m = s.FloatField(min_value=0.45, max_value=2.0)
    distance_source = s.ChoiceField(["stated", "controller", "constant"])
    distance_reason = s.CharField()
    may_move = s.BooleanField(help_text="False unless an admin has allowed it and someone is being served.")
    speech = inline_serializer(
        "Speech",
        {
            "language": s.CharField(help_text="Of the caption."),
            "rate_percent": s.IntegerField(help_text="100 is the voice's usual rate."),
            "volume_percent": s.IntegerField(),
        },
    )
    tablet_url = s.CharField(help_text="The path of the page for the robot's tablet.")


class MenuSerializer(s.Serializer[Any]):
    people = _named("AssignedPerson", many=True)
    sequences = _named("AvailableSequence", many=True)


class TapSerializer(s.Serializer[Any]):
    button = s.ChoiceField(BUTTONS)
    revision = s.CharField(max_length=20)


class ReportSerializer(s.Serializer[Any]):
    kind = s.RegexField("^(showed|spoke|moved|stopped|error)$")
    revision = s.CharField(max_length=20, help_text="Of the state that the robot was following.")
    detail = s.CharField(max_length=300, allow_blank=True, default="")
    seconds_ago = s.FloatField(min_value=0, max_value=30 * 86400, default=0, help_text="For a report that had to wait.")

    def validate_seconds_ago(self, seconds: float) -> float:
        if math.isnan(seconds):
            raise s.ValidationError("Give a number.")
        return seconds


class DirectionSerializer(s.Serializer[Any]):
    person = s.IntegerField(source="person_id", allow_null=True, min_value=1, max_value=_LARGEST_ID)
    sequence = s.IntegerField(source="sequence_id", allow_null=True, default=None, min_value=1, max_value=_LARGEST_ID)
    ask = s.ChoiceField(list(PROMPTS), required=False, help_text="First asks for this preference, in a few pairs.")
