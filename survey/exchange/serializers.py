"""What the API takes and gives for imports and exports."""

from typing import Any

from rest_framework import serializers

from survey.exchange.models import Import
from survey.models import Origin

USES = ("skip", "rating", "pair", "scale", "choice", "ticks", "number", "country", "text", "condition")
MAX_ID = 2**31 - 1


def _text() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)


class AssignmentSerializer(serializers.Serializer[Any]):
    """What becomes of one column of the file."""

    title = _text()
    use = serializers.ChoiceField(USES, required=False)
    target = _text()
    question = _text()
    section = _text()
    picture = _text()
    group = _text()
    other_picture = _text()
    other_group = _text()
    object_class = _text()
    answers = serializers.ListField(child=_text(), required=False)
    no_answer = serializers.ListField(child=_text(), required=False)
    note = _text()
    check = serializers.BooleanField(required=False, help_text="A guess. Set it to false once you have checked it.")


class ImportMappingSerializer(serializers.Serializer[Any]):
    format = serializers.IntegerField(min_value=1, max_value=1, required=False)
    columns = AssignmentSerializer(many=True)
    complete = serializers.ChoiceField(["finished", "all_answered", "everyone"], required=False)
    day_first = serializers.BooleanField(allow_null=True, required=False)
    simulated = serializers.BooleanField(required=False)
    other_people = serializers.BooleanField(required=False)


class ImportSerializer(serializers.ModelSerializer[Import]):
    class Meta:
        model = Import
        fields = ["id", "state", "name", "study", "study_name", "source", "respondents", "added", "created_at"]
        read_only_fields = fields


class ImportPreviewSerializer(serializers.Serializer[Any]):
    encoding = serializers.CharField()
    sheet = serializers.CharField()
    complete = serializers.IntegerField(allow_null=True)
    excluded = serializers.IntegerField()
    new = serializers.IntegerField(allow_null=True, help_text="Null while there are problems.")
    already_there = serializers.IntegerField(allow_null=True)
    notes = serializers.ListField(child=serializers.CharField())
    problems = serializers.ListField(child=serializers.CharField())


class ImportDetailSerializer(ImportSerializer):
    mapping = ImportMappingSerializer(read_only=True)
    preview = ImportPreviewSerializer(read_only=True, allow_null=True, help_text="Null once it has been imported.")

    class Meta(ImportSerializer.Meta):
        fields = [*ImportSerializer.Meta.fields, "mapping", "preview"]


class ImportSettingsSerializer(serializers.Serializer[Any]):
    study_name = serializers.CharField(max_length=200, required=False, help_text="For a new study.")
    encoding = serializers.CharField(max_length=40, required=False, allow_blank=True)
    sheet = serializers.CharField(max_length=100, required=False, allow_blank=True)
    mapping_of = serializers.IntegerField(
        min_value=1, max_value=MAX_ID, required=False, help_text="An earlier import whose mapping to reuse."
    )


class ImportUploadSerializer(ImportSettingsSerializer):
    file = serializers.FileField()
    study = serializers.IntegerField(min_value=1, max_value=MAX_ID, required=False, help_text="Without it, a new one.")


class ImportRevisionSerializer(ImportSettingsSerializer):
    mapping = ImportMappingSerializer(required=False)


class SampleQuerySerializer(serializers.Serializer[Any]):
    origin = serializers.ChoiceField(Origin.values, required=False, help_text="By default, the first that has anyone.")
    people = serializers.ChoiceField(
        ["all", "counted"], required=False, help_text="Counted: complete and not excluded."
    )
