from typing import Any

from rest_framework import serializers

from lab.jobs.api import JobSerializer
from lab.pictures.forms import PictureForm, check_set_name
from lab.pictures.labels import tidy_labels
from lab.pictures.models import Picture, PictureSet


class PictureSerializer(serializers.ModelSerializer[Picture]):
    class Meta:
        model = Picture
        read_only_fields = ["id", "name", "sha256", "width", "height", "made_from", "added_at"]
        fields = [*read_only_fields, *PictureForm.Meta.fields]

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        return tidy_labels(attrs)


class PictureSetSerializer(serializers.ModelSerializer[PictureSet]):
    size = serializers.IntegerField(read_only=True, default=0)

    class Meta:
        model = PictureSet
        fields = ["id", "name", "description", "size", "created_at"]
        read_only_fields = ["created_at"]

    def validate_name(self, name: str) -> str:
        return check_set_name(name, self.instance)


class PictureFilterSerializer(serializers.Serializer[Any]):
    set = serializers.IntegerField(required=False, min_value=1, max_value=2**62)
    search = serializers.CharField(required=False, help_text="Part of a name or a title.")
    object_class = serializers.CharField(required=False)
    culture = serializers.CharField(required=False)


class PictureUploadSerializer(serializers.Serializer[Any]):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)
    paths = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Each file's name with its folders, in the same order."
    )
    object_class = serializers.CharField(default="", allow_blank=True)
    culture = serializers.CharField(default="", allow_blank=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs["paths"] = attrs.get("paths") or [file.name for file in attrs["files"]]
        if len(attrs["paths"]) != len(attrs["files"]):
            raise serializers.ValidationError("Give one path for each file, or none.")
        return attrs


class RefusedFileSerializer(serializers.Serializer[Any]):
    file = serializers.CharField()
    reason = serializers.CharField()


class PictureUploadReportSerializer(serializers.Serializer[Any]):
    added = serializers.ListField(child=serializers.CharField())
    duplicates = serializers.ListField(child=serializers.CharField())
    refused = RefusedFileSerializer(many=True)
    jobs = JobSerializer(many=True, help_text="One for each ZIP. Its result has the same three lists.")


class ManifestUploadSerializer(serializers.Serializer[Any]):
    table = serializers.FileField()
    encoding = serializers.CharField(required=False)


class ManifestReportSerializer(serializers.Serializer[Any]):
    labelled = serializers.IntegerField()
    linked = serializers.IntegerField()
    unmatched = serializers.ListField(child=serializers.CharField())
    warnings = serializers.ListField(child=serializers.CharField())


class PictureIdsSerializer(serializers.Serializer[Any]):
    pictures = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=2**62), max_length=10_000)
