from django.db import models
from django.urls import reverse
from django.utils import timezone

from lab.jobs.models import Job
from lab.pictures.models import Picture, PictureSet


class Collection(models.Model):
    """A search of the open collections, and the set that it fills."""

    object_class = models.CharField("object", max_length=100)
    culture = models.CharField(max_length=100)
    count = models.PositiveIntegerField()
    contact = models.CharField(max_length=200, blank=True)
    picture_set = models.ForeignKey(PictureSet, models.CASCADE, related_name="collections")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    #: A `harvest.Harvest` for each source.
    harvests = models.JSONField()
    added = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.culture} {self.object_class}"

    def get_absolute_url(self) -> str:
        return reverse("collectors:detail", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return bool(self.job and self.job.is_active)


class Ranking(models.Model):
    """What the embeddings say of a set, by picture id. Pictures added since are in neither list."""

    picture_set = models.OneToOneField(PictureSet, models.CASCADE, related_name="ranking")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    oddest_first = models.JSONField(default=list)
    #: Lists of near-duplicates, each with its largest picture first.
    duplicates = models.JSONField(default=list)


class Removal(models.Model):
    """Pictures taken out of a set at one stroke. They stay in the library, so it can be undone at any time."""

    picture_set = models.ForeignKey(PictureSet, models.CASCADE, related_name="removals")
    pictures = models.ManyToManyField(Picture, related_name="+")
