"""The shapes of the admins' API."""

import math
from typing import Any

from rest_framework import serializers as s

from analysis.distances.models import Version
from analysis.distances.serializers import ScoreField, row_id
from lab.members.access import signed_in
from lab.pictures.models import Picture
from robotadmin import people, robots, sequences
from robotadmin.models import Event, Person, Policy, Robot, Sequence, Step, Variant, language_code


def _row(model: Any, **options: Any) -> Any:
    return s.PrimaryKeyRelatedField(queryset=model.objects.all(), pk_field=row_id(), **options)


def _a_number(distance: float | None) -> float | None:
    if distance is not None and math.isnan(distance):
        raise s.ValidationError("Give a number.")
    return distance


class RobotSerializer(s.ModelSerializer[Robot]):
    people = _row(Person, many=True, required=False)
    has_key = s.SerializerMethodField()

    class Meta:
        model = Robot
        fields = ["id", "name", "people", "may_move", "has_key", "last_seen", "person", "step"]
        read_only_fields = ["last_seen", "person", "step"]

    def get_has_key(self, robot: Robot) -> bool:
        return robot.key_digest is not None

    def update(self, robot: Robot, given: dict[str, Any]) -> Robot:
        settings = {"name": robot.name, "may_move": robot.may_move, "people": list(robot.people.all()), **given}
        robots.configure_robot(robot, **settings, by=signed_in(self.context["request"]))
        return robot


class RobotKeySerializer(s.Serializer[Any]):
    id = s.IntegerField()
    key = s.CharField(help_text="It cannot be read again.")


class PersonSerializer(s.ModelSerializer[Person]):
    scores = s.DictField(child=ScoreField(), required=False, help_text="By variable.")
    robots = _row(Robot, many=True, required=False)

    class Meta:
        model = Person
        fields = [
            "id", "code", "name", "language", "culture", "country", "scores", "stated_distance_cm",
            "preferred_pictures", "robots",
        ]  # fmt: skip

    validate_stated_distance_cm = staticmethod(_a_number)

    def validate_scores(self, scores: dict[str, Any]) -> dict[str, Any]:
        from analysis.fuzzy.names import variable_name

        if len(scores) > 50 or not all(0 < len(name.strip()) <= 100 and name.isprintable() for name in scores):
            raise s.ValidationError("Give up to 50 scores, each under a name of up to 100 characters.")
        return {variable_name(name): score for name, score in scores.items()}

    def create(self, given: dict[str, Any]) -> Person:
        return self.update(Person(), given)

    def update(self, person: Person, given: dict[str, Any]) -> Person:
        assigned = given.pop("robots", None)
        for field, value in given.items():
            setattr(person, field, value)
        return people.save_person(person, robots=assigned)


class VariantSerializer(s.ModelSerializer[Variant]):
    class Meta:
        model = Variant
        fields = ["id", "step", "culture", "picture", "approved", "job"]
        read_only_fields = ["step", "culture", "picture", "job"]

    def update(self, variant: Variant, given: dict[str, Any]) -> Variant:
        sequences.approve_variant(variant, approved=given.get("approved", variant.approved))
        return variant


class NewVariantSerializer(s.Serializer[Any]):
    culture = s.CharField(max_length=100)
    picture = _row(Picture, required=False, help_text="Leave it out to have one generated, which then needs approval.")


class StepSerializer(s.ModelSerializer[Step]):
    number = s.IntegerField(min_value=1, max_value=sequences.MAX_STEPS, required=False)
    translations = s.DictField(child=s.CharField(max_length=300), required=False, help_text="By language code.")
    picture = _row(Picture, required=False, allow_null=True)
    variants = VariantSerializer(many=True, read_only=True)

    class Meta:
        model = Step
        fields = ["id", "sequence", "number", "caption", "translations", "picture", "variants"]
        read_only_fields = ["sequence"]

    def validate_translations(self, translations: dict[str, str]) -> dict[str, str]:
        for code in translations:
            language_code(code)
        return translations

    def create(self, given: dict[str, Any]) -> Step:
        return self.update(sequences.add_step(given.pop("sequence"), caption=given["caption"]), given)

    def update(self, step: Step, given: dict[str, Any]) -> Step:
        if "number" in given:
            sequences.move_step(step, given["number"])
        if "picture" in given:
            sequences.set_original(step, given["picture"])
        step.caption, step.translations = (
            given.get("caption", step.caption),
            given.get("translations", step.translations),
        )
        step.save(update_fields=["caption", "translations"])
        return step


class SequenceSerializer(s.ModelSerializer[Sequence]):
    steps = StepSerializer(many=True, read_only=True)

    class Meta:
        model = Sequence
        fields = ["id", "name", "language", "steps"]


class RobotPolicySerializer(s.ModelSerializer[Policy]):
    version = _row(Version, allow_null=True, required=False, help_text="See its tests before you activate it.")

    class Meta:
        model = Policy
        fields = ["constant_cm", "version"]

    validate_constant_cm = staticmethod(_a_number)


class RobotEventSerializer(s.ModelSerializer[Event]):
    kind = s.CharField()
    code = s.CharField(source="person.code", allow_null=True)

    class Meta:
        model = Event
        fields = ["id", "at", "robot", "robot_name", "code", "kind", "detail", "simulated", "scene"]


class LogQuerySerializer(s.Serializer[Any]):
    robot = _row(Robot, required=False)
    person = _row(Person, required=False)
    simulated = s.BooleanField(default=False)
