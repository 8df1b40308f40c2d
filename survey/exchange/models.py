"""A file of responses, from its preview to its undoing."""

from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from lab.members.models import Member
from survey.models import Study

# Owns what the command line imports before the site has a member. No one can sign in under this name, or take it.
STAND_IN = "(command line)"


class ImportQuerySet(models.QuerySet["Import"]):
    def visible_to(self, member: Member) -> "ImportQuerySet":
        """A preview shows the file's personal columns, so only the member who uploaded it sees it."""
        shared = Q(study__in=Study.objects.visible_to(member).values("pk")) & ~Q(state=Import.State.PREVIEW)
        return self.filter(Q(owner=member) | shared)


class Import(models.Model):
    class State(models.TextChoices):
        PREVIEW = "preview", "Not imported yet"
        STORING = "storing", "Being imported"
        IMPORTED = "imported", "Imported"
        UNDONE = "undone", "Undone"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="imports")
    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="imports")
    state = models.CharField(max_length=10, choices=State, default=State.PREVIEW)
    name = models.CharField(max_length=255)  # Of the file.
    file = models.CharField(max_length=100, blank=True)  # In storage. It may name people, so it goes with the preview.
    encoding = models.CharField(max_length=40, blank=True)  # Empty to detect it.
    sheet = models.CharField(max_length=100, blank=True)
    study_name = models.CharField(max_length=200, blank=True)  # For the study to be made, if there is none.
    mapping = models.JSONField(null=True)  # See `mapping.assignments.Mapping`. Null until one is chosen or corrected.
    source = models.CharField(max_length=20, blank=True)
    respondents = models.PositiveIntegerField(default=0)  # In the file.
    added = models.PositiveIntegerField(default=0)
    made_study = models.BooleanField(default=False)
    is_design = models.BooleanField(default=False)  # The study's questions came from the mapping, so may grow with it.
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = ImportQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["study"], condition=Q(state="storing"), name="exchange_one_at_a_time")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("exchange:preview", args=[self.pk])

    @property
    def batch(self) -> str:
        """What its people's participations are marked with."""
        return f"import-{self.pk}"


@receiver(post_save, sender=Member)
def hand_over_to_first_admin(instance: Member, created: bool, raw: bool, **_: Any) -> None:
    if created and instance.is_admin and not raw:
        for model in (Study, Import):
            model.objects.filter(owner__username=STAND_IN).update(owner=instance)
