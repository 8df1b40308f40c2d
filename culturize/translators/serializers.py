from typing import Any

from rest_framework import serializers

from culturize.engine.settings import ENGINES
from culturize.translators.models import Candidate, RunPicture, Translator
from culturize.translators.review import MOST_WAITING
from lab.jobs.api import JobSerializer
from lab.pictures.models import PictureSet

LARGEST_ID = 2**63 - 1


class TranslatorSerializer(serializers.ModelSerializer[Translator]):
    job = JobSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Translator
        fields = read_only_fields = [
            "id", "name", "origin", "engine", "culture_a", "culture_b", "object_class", "does_forward", "does_reverse",
            "job", "settings", "record", "evaluation", "credit", "created_at",
        ]  # fmt: skip


class TrainingBudgetSerializer(serializers.Serializer[Any]):
    minutes = serializers.FloatField(default=None, allow_null=True)
    steps = serializers.IntegerField(default=None, allow_null=True)


class TranslatorLabelsSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(default="", allow_blank=True, max_length=200)
    culture_a = serializers.CharField(default="", allow_blank=True, max_length=100)
    culture_b = serializers.CharField(default="", allow_blank=True, max_length=100)
    object_class = serializers.CharField(default="", allow_blank=True, max_length=100)
    size = serializers.IntegerField(default=None, allow_null=True)


class TrainingRequestSerializer(TrainingBudgetSerializer, TranslatorLabelsSerializer):
    set_a = serializers.PrimaryKeyRelatedField(queryset=PictureSet.objects.all())
    set_b = serializers.PrimaryKeyRelatedField(queryset=PictureSet.objects.all())
    engine = serializers.ChoiceField(ENGINES, default="quick")
    held_out = serializers.FloatField(default=0.1)
    seed = serializers.IntegerField(default=0)
    whole_pictures = serializers.BooleanField(default=False)


class TranslatorImportSerializer(TranslatorLabelsSerializer):
    a_to_b = serializers.FileField(default=None, help_text="A model file, or the authors' *_net_G_A.pth.")
    b_to_a = serializers.FileField(default=None, help_text="The authors' *_net_G_B.pth.")


class TranslationRequestSerializer(serializers.Serializer[Any]):
    pictures = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST_ID), min_length=1, max_length=MOST_WAITING
    )
    reverse = serializers.BooleanField(default=False)
    variant = serializers.IntegerField(default=0, min_value=0, max_value=10**6)


class StimulusSetRequestSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(default="", allow_blank=True, max_length=200)


class RunPictureSerializer(serializers.ModelSerializer[RunPicture]):
    class Meta:
        model = RunPicture
        fields = ["picture", "side", "role"]


class CandidateSerializer(serializers.ModelSerializer[Candidate]):
    class Meta:
        model = Candidate
        read_only_fields = ["id", "translator", "source", "reverse", "variant", "credit"]
        fields = [*read_only_fields, "verdict"]


class CandidateFilterSerializer(serializers.Serializer[Any]):
    translator = serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
