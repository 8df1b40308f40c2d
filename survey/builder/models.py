"""Who changed a study's draft, and who left which people out."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from survey.builder.documents import Difference
from survey.models import Study


class Edit(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="edits")
    member = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    token = models.CharField(max_length=80, blank=True)
    changes = models.JSONField()  # The fields of each `Difference`.
    made = models.JSONField(null=True)  # The path of what it added or renamed.
    is_undo = models.BooleanField(default=False)
    undone = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]

    @property
    def differences(self) -> list[Difference]:
        return [Difference(**change) for change in self.changes]


class Decision(models.Model):
    """A researcher's choice to exclude people, or to include them again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="decisions")
    member = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    excluded = models.BooleanField()
    reason = models.CharField(max_length=300, blank=True)
    participations = models.JSONField()  # Their ids, which outlive a withdrawal and tell nothing.

    class Meta:
        ordering = ["-pk"]
