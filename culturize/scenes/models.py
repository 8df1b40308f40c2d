from django.db import models
from django.urls import reverse
from django.utils import timezone

from culturize.translators.models import Translator
from lab.jobs.models import Job
from lab.pictures.models import Picture, PictureSet


class Batch(models.Model):
    """One room or a folder of them, culturized by the same rules."""

    name = models.CharField(max_length=200)
    #: Holds both versions of every room that is not left out, for a study to draw on.
    results = models.ForeignKey(PictureSet, models.PROTECT, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("scenes:batch", args=[self.pk])


class Rule(models.Model):
    """What becomes of one class of object."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="rules")
    object_class = models.CharField(max_length=100)
    translator = models.ForeignKey(Translator, models.PROTECT, related_name="+")
    reverse = models.BooleanField(default=False)
    #: Real objects for the control. Without it: those that the translator learnt from, or else the library's.
    real_set = models.ForeignKey(PictureSet, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["pk"]

    @property
    def culture(self) -> str:
        return self.translator.cultures(self.reverse)[1]


class Room(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="rooms")
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="+")
    searched = models.BooleanField(default=False)
    search_note = models.TextField(blank=True)
    #: Raised by every change to its objects. The pictures are up to date when `drawn_revision` has caught up.
    revision = models.PositiveIntegerField(default=1)
    drawn_revision = models.PositiveIntegerField(default=0)
    translated = models.ForeignKey(Picture, models.SET_NULL, null=True, related_name="+")
    pasted = models.ForeignKey(Picture, models.SET_NULL, null=True, related_name="+")
    note = models.TextField(blank=True)
    left_out = models.BooleanField(default=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.picture.name

    def get_absolute_url(self) -> str:
        return reverse("scenes:room", args=[self.pk])

    @property
    def is_stale(self) -> bool:
        return self.drawn_revision < self.revision

    @property
    def versions(self) -> list[int]:
        return [pk for pk in (self.translated_id, self.pasted_id) if pk]


class Piece(models.Model):
    """An object in a room. Its hints are the truth; its outline is worked out from them again at full size."""

    class State(models.TextChoices):
        KEPT = "kept"
        SUGGESTED = "suggested"
        REJECTED = "rejected"

    room = models.ForeignKey(Room, models.CASCADE, related_name="pieces")
    #: Empty for a thing that stays as it is, in front of the others.
    object_class = models.CharField(max_length=100, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.KEPT)
    #: [left, top, right, bottom], and [[x, y, on the object or not], ...], in the picture's pixels.
    box = models.JSONField(null=True, blank=True)
    clicks = models.JSONField(default=list, blank=True)
    #: The outline as an SVG path, and the job that is tracing or last traced it.
    path = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    #: How many translations, and how many real objects, the user has passed over.
    variant = models.PositiveSmallIntegerField(default=0)
    real_variant = models.PositiveSmallIntegerField(default=0)
    real_picture = models.ForeignKey(Picture, models.SET_NULL, null=True, related_name="+")
    #: The share of it that the control had to inpaint.
    inpainted = models.FloatField(null=True)

    class Meta:
        ordering = ["pk"]


class Shape(models.Model):
    """A cache of `engine.rooms.fitting.Silhouette`. The box is null where the picture has no plain backdrop."""

    picture = models.OneToOneField(Picture, models.CASCADE, related_name="+")
    box = models.JSONField(null=True)
    coverage = models.BinaryField()
