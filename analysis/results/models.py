from django.conf import settings
from django.db import models
from django.utils import timezone

from survey.models import Origin, Study


class SharedLink(models.Model):
    """Lets whoever holds its key read a study's aggregate results. Deleting the row revokes it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="shared_links")
    key_digest = models.CharField(max_length=64, unique=True)
    label = models.CharField(max_length=100, blank=True)
    origin = models.CharField(max_length=10, choices=Origin)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
