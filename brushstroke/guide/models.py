from django.db import models
from django.urls import reverse
from django.utils import timezone

from culturize.translators.models import Translator
from lab.members.models import Member
from lab.pictures.models import PictureSet
from survey.models import Study


class Journey(models.Model):
    """One walk along the guided path. It only points at things, so whatever is deleted reopens its step."""

    owner = models.ForeignKey(Member, models.CASCADE, related_name="+")
    object_class = models.CharField(max_length=100)
    own_culture = models.CharField(max_length=100)
    other_culture = models.CharField(max_length=100)
    own_set = models.ForeignKey(PictureSet, models.CASCADE, related_name="+")
    other_set = models.ForeignKey(PictureSet, models.CASCADE, related_name="+")
    curated = models.BooleanField(default=False)
    translator = models.ForeignKey(Translator, models.SET_NULL, null=True, related_name="+")
    rooms_finished = models.BooleanField(default=False)
    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.own_culture} and {self.other_culture} {self.object_class}"

    def get_absolute_url(self) -> str:
        return reverse("guide:journey", args=[self.pk])
