from typing import Any

from rest_framework import serializers

from culturize.scenes.batches import MOST_ROOMS, MOST_RULES
from culturize.scenes.editing import MOST_CLICKS
from culturize.scenes.models import Batch, Piece, Room, Rule
from lab.jobs.api import JobSerializer
from lab.pictures.models import Picture


def _numbers(count: int, **options: Any) -> serializers.ListField:
    number = serializers.IntegerField(min_value=-100_000, max_value=100_000)
    return serializers.ListField(child=number, min_length=count, max_length=count, **options)


class RoomPieceSerializer(serializers.ModelSerializer[Piece]):
    box = _numbers(4, required=False, allow_null=True, help_text="Left, top, right and bottom, in pixels.")
    clicks = serializers.ListField(
        child=_numbers(3),
        required=False,
        max_length=MOST_CLICKS,
        help_text="Each is x, y, and 1 for on the object or 0 for off it.",
    )
    variant = serializers.IntegerField(min_value=0, max_value=999, required=False)
    real_variant = serializers.IntegerField(min_value=0, max_value=999, required=False)
    tracing = serializers.SerializerMethodField(help_text="Whether `path` has yet to follow the last change.")
    problem = serializers.SerializerMethodField()
    real_name = serializers.CharField(source="real_picture.name", read_only=True, allow_null=True)

    class Meta:
        model = Piece
        read_only_fields = ["id", "room", "path", "real_picture", "inpainted"]
        fields = [
            *read_only_fields, "object_class", "state", "box", "clicks", "variant", "real_variant", "real_name",
            "tracing", "problem",
        ]  # fmt: skip

    def get_tracing(self, piece: Piece) -> bool:
        return bool(piece.job and piece.job.is_active)

    def get_problem(self, piece: Piece) -> str:
        if piece.job and piece.job.error:
            return piece.job.error
        return "" if piece.path or self.get_tracing(piece) else "Nothing could be outlined there. Try a box round it."


class RoomSerializer(serializers.ModelSerializer[Room]):
    objects = RoomPieceSerializer(source="pieces", many=True, read_only=True)
    is_stale = serializers.BooleanField(read_only=True, help_text="Whether its pictures lag behind its objects.")

    class Meta:
        model = Room
        read_only_fields = ["id", "batch", "picture", "translated", "pasted", "searched", "search_note", "note"]
        fields = [*read_only_fields, "left_out", "is_stale", "objects"]


class RoomRuleSerializer(serializers.ModelSerializer[Rule]):
    class Meta:
        model = Rule
        fields = ["object_class", "translator", "reverse", "real_set"]


class RoomBatchSerializer(serializers.ModelSerializer[Batch]):
    rules = RoomRuleSerializer(many=True)
    job = JobSerializer(allow_null=True)

    class Meta:
        model = Batch
        fields = ["id", "name", "results", "rules", "rooms", "job"]


class NewRoomBatchSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=190, default="", allow_blank=True)
    pictures = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**53), max_length=MOST_ROOMS
    )
    rules = serializers.ListField(child=RoomRuleSerializer(), max_length=MOST_RULES)

    def validate_pictures(self, ids: list[int]) -> list[Picture]:
        found = Picture.objects.in_bulk(ids)
        if missing := [pk for pk in ids if pk not in found]:
            raise serializers.ValidationError(f"The library has no picture {missing[0]}.")
        return [found[pk] for pk in ids]
