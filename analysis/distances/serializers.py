"""The shapes of the API's requests and replies."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema_field, inline_serializer
from rest_framework import serializers as s

from analysis.distances.models import Controller, Measurements, ScoreTable, Version


@extend_schema_field({"oneOf": [{"type": "number"}, {"type": "string"}]})
class ScoreField(s.Field[Any, Any, Any, Any]):
    """A number, or the name of a level."""

    def to_internal_value(self, data: Any) -> float | str:
        if isinstance(data, str) and len(data) <= 100 and data.isprintable():
            return data
        if type(data) in (int, float) and abs(data) < 1e15:
            return float(data)
        raise s.ValidationError("A score is a number, or the name of a level.")

    def to_representation(self, value: Any) -> Any:
        return value


def row_id() -> s.IntegerField:
    """For a relation's `pk_field`: anything but a whole number is refused before it reaches the database."""
    return s.IntegerField(min_value=1, max_value=2**63 - 1)


def _interval(**options: Any) -> s.ListField:
    return s.ListField(child=s.FloatField(), help_text="95%", **options)


class ScoreTableSerializer(s.ModelSerializer[ScoreTable]):
    variables = s.ListField(child=s.CharField(), read_only=True)

    class Meta:
        model = ScoreTable
        fields = read_only_fields = ["id", "name", "row_count", "variables", "fictional", "created_at"]


class ScoresUploadSerializer(s.Serializer[Any]):
    file = s.FileField()
    encoding = s.CharField(required=False, max_length=40)


class MeasurementsSerializer(s.ModelSerializer[Measurements]):
    class Meta:
        model = Measurements
        fields = read_only_fields = ["id", "name", "column", "created_at"]


class MeasurementsUploadSerializer(ScoresUploadSerializer):
    column = s.CharField(help_text="The title of the column of distances, in cm.")


class ControllerSerializer(s.ModelSerializer[Controller]):
    class Meta:
        model = Controller
        fields = read_only_fields = ["id", "name", "shipped", "versions", "created_at"]
        extra_kwargs = {"versions": {"help_text": "Newest first."}}


class FitRecipeSerializer(s.Serializer[Any]):
    rules = s.CharField(required=False, help_text="Sentences, one to a line.")
    table = s.PrimaryKeyRelatedField(
        queryset=ScoreTable.objects.defer("document"), pk_field=row_id(), required=False, allow_null=True
    )
    radius = s.FloatField(required=False, min_value=0.05, max_value=2)
    note = s.CharField(required=False, max_length=500)


class NewControllerSerializer(FitRecipeSerializer):
    name = s.CharField(max_length=200)
    rules = s.CharField(help_text="Sentences, one to a line.")


class ControllerVersionSerializer(s.ModelSerializer[Version]):
    fitted = s.SerializerMethodField(help_text="`analysis.fuzzy.controller.Controller.from_document` opens it.")
    coverage = s.SerializerMethodField(help_text="For each behaviour, the cases with no rule or with several.")

    class Meta:
        model = Version
        fields = read_only_fields = [
            "id", "controller", "number", "table", "rules", "radius", "note", "created_at", "fitted", "coverage",
        ]  # fmt: skip

    def get_fitted(self, version: Version) -> dict[str, Any]:
        return version.fitted.to_document()

    def get_coverage(self, version: Version) -> list[dict[str, Any]]:
        from analysis.fuzzy.coverage import check_coverage

        return [asdict(each) for each in check_coverage(version.fitted)]


class ControllerInputSerializer(s.Serializer[Any]):
    country = s.CharField(required=False, max_length=100, help_text="A name or ISO code.")
    scores = s.DictField(child=ScoreField(), default=dict, help_text="By variable. They come before the country's.")


class ControllerAnswerSerializer(s.Serializer[Any]):
    behaviour = s.CharField()
    explanation = inline_serializer(
        "ControllerExplanation",
        {
            "value": s.FloatField(),
            "unit": s.CharField(),
            "centre_of_area": s.FloatField(),
            "degrees": s.DictField(child=s.DictField(child=s.FloatField())),
            "firings": inline_serializer("Firing", {"sentence": s.CharField(), "strength": s.FloatField()}, many=True),
            "heights": s.DictField(child=s.FloatField()),
            "steps": s.ListField(child=s.CharField()),
        },
        allow_null=True,
    )
    reason = s.CharField(allow_blank=True)


class CountryAnswerSerializer(s.Serializer[Any]):
    country = s.CharField()
    scores = s.DictField(child=ScoreField(allow_null=True))
    values = s.DictField(child=s.FloatField(allow_null=True))
    reason = s.CharField(allow_blank=True)


class ErrorComparisonSerializer(s.Serializer[Any]):
    error = s.FloatField(help_text="Mean absolute error, in cm.")
    constant_error = s.FloatField()
    difference_interval = _interval()
    verdict = s.CharField(help_text="better, worse or unclear")


class DistanceValidationSerializer(s.Serializer[Any]):
    summary = s.CharField()
    count = s.IntegerField()
    constant = s.FloatField(allow_null=True)
    comparison = ErrorComparisonSerializer(allow_null=True)
    correlation = s.FloatField(allow_null=True)
    correlation_interval = _interval(allow_null=True)
    calibration = inline_serializer(
        "DistanceCalibration",
        {"intercept": s.FloatField(), "slope": s.FloatField(), "held_out": ErrorComparisonSerializer()},
        allow_null=True,
    )
    countries = inline_serializer(
        "TestedCountry",
        {"country": s.CharField(), "count": s.IntegerField(), "measured": s.FloatField(), "predicted": s.FloatField()},
        many=True,
    )
    left_out = inline_serializer(
        "UntestedCountry", {"country": s.CharField(), "count": s.IntegerField(), "reason": s.CharField()}, many=True
    )


class DistanceTestSerializer(s.Serializer[Any]):
    key = s.CharField()
    title = s.CharField()
    subtitle = s.CharField()
    origin = s.CharField(allow_blank=True, help_text="Who answered, for a study. A study's distances are a proxy.")
    real = s.BooleanField(help_text="False for simulated people or fictional scores.")
    result = DistanceValidationSerializer()


class CalibrateSerializer(s.Serializer[Any]):
    test = s.CharField(help_text="A test's key.")
