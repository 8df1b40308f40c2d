"""What the API takes and gives for studies."""

from typing import Any

from rest_framework import serializers

from lab.members.models import Member
from survey.builder.exclusion import SELECTIONS
from survey.builder.models import Decision
from survey.models import Origin, Participation, Share, Study, Version
from survey.records import flag_names
from survey.studies import MAX_NAME, study_link

MAX_ID = 2**62


def _id(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=MAX_ID, **options)


class StudySerializer(serializers.ModelSerializer[Study]):
    owner = serializers.CharField(source="owner.username", read_only=True)
    status = serializers.ChoiceField(Study.State.choices, read_only=True)
    version = serializers.IntegerField(source="current.number", read_only=True, allow_null=True)
    link = serializers.SerializerMethodField()
    pilot_link = serializers.SerializerMethodField()

    class Meta:
        model = Study
        fields = [
            "id", "name", "owner", "status", "version", "link", "pilot_link", "closes_at", "draft_revision",
            "created_at", "updated_at",
        ]  # fmt: skip
        read_only_fields = fields

    def get_link(self, study: Study) -> str:
        return study_link(study, self.context["request"])

    def get_pilot_link(self, study: Study) -> str | None:
        return study_link(study, self.context["request"], pilot=True) if study.piloted_id else None


class PaperTemplateSerializer(serializers.Serializer[Any]):
    sets = serializers.ListField(child=_id(), help_text="Ids of picture sets.")
    own_cultures = serializers.ListField(child=serializers.CharField())
    adjective = serializers.CharField(required=False, allow_blank=True)
    languages = serializers.ListField(child=serializers.CharField(), required=False)
    rated_per_group = serializers.IntegerField(required=False)
    pairs_per_direction = serializers.IntegerField(required=False)
    scenes = serializers.IntegerField(required=False)


class NewStudySerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=MAX_NAME)
    definition = serializers.DictField(required=False, help_text="As docs/api.md describes.")
    paper = PaperTemplateSerializer(required=False, help_text="Makes the paper's study from labelled sets.")


class CreatedStudySerializer(StudySerializer):
    missing = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta(StudySerializer.Meta):
        fields = [*StudySerializer.Meta.fields, "missing"]


class StudyChangeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=MAX_NAME, required=False)
    closes_at = serializers.DateTimeField(required=False, allow_null=True)


class StudyDraftSerializer(serializers.Serializer[Any]):
    revision = _id(help_text="Send back the one that you read. If the draft has changed since, you get a 409.")
    definition = serializers.DictField()


class StudyEditSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    made = serializers.ListField(child=serializers.JSONField(), allow_null=True)


class StudyStepSerializer(serializers.Serializer[Any]):
    revision = _id(required=False, help_text="The draft's revision that you checked.")


class StudyFindingSerializer(serializers.Serializer[Any]):
    message = serializers.CharField()
    blocking = serializers.BooleanField()
    section = serializers.CharField(allow_blank=True)


class StudyCheckSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    screens = serializers.IntegerField()
    estimated_seconds = serializers.IntegerField()
    findings = StudyFindingSerializer(many=True)


class StudyVersionSerializer(serializers.ModelSerializer[Version]):
    class Meta:
        model = Version
        fields = ["number", "is_pilot", "created_at"]


class StudyVersionChoiceSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(min_value=1, max_value=1_000_000, required=False, help_text="Its number.")


class StudyScopeSerializer(StudyVersionChoiceSerializer):
    origin = serializers.ChoiceField(Origin.choices, default=Origin.REAL)


class StudyPeopleFilterSerializer(StudyScopeSerializer):
    show = serializers.ChoiceField(SELECTIONS, default="all")


class StudyShareSerializer(serializers.Serializer[Any]):
    member = serializers.SlugRelatedField("username", queryset=Member.objects.all())
    role = serializers.ChoiceField(Share.Role.choices, allow_null=True, help_text="Null takes their access away.")


class StudyFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    name = serializers.CharField(max_length=MAX_NAME, default="", allow_blank=True)


class StudyPersonSerializer(serializers.ModelSerializer[Participation]):
    version = serializers.IntegerField(source="version.number")
    flags = serializers.SerializerMethodField()

    class Meta:
        model = Participation
        fields = ["id", "version", "condition", "started_at", "finished_at", "flags", "excluded", "exclusion_reason"]

    def get_flags(self, person: Participation) -> list[str]:
        return list(flag_names(person.flags))


class StudyDecisionSerializer(serializers.ModelSerializer[Decision]):
    member = serializers.CharField(source="member.username", read_only=True)
    participations = serializers.ListField(child=_id(), max_length=100_000)

    class Meta:
        model = Decision
        fields = ["at", "member", "excluded", "reason", "participations"]
        read_only_fields = ["at"]


class StudyDecisionOutcomeSerializer(serializers.Serializer[Any]):
    changed = serializers.IntegerField()
