from dataclasses import dataclass
from functools import partial
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from lab.jobs.actions import delete_job
from lab.jobs.models import Job
from lab.members.models import Member
from lab.pictures.models import PictureSet
from survey.models import Origin, Study


class Upload(models.Model):
    """A member's table, as they gave it. Nobody else sees it."""

    owner = models.ForeignKey(Member, models.CASCADE, related_name="classifier_tables")
    name = models.CharField(max_length=255)
    #: Its name in storage.
    file = models.CharField(max_length=200)
    encoding = models.CharField(max_length=40, blank=True)
    sheet = models.CharField(max_length=100, blank=True)
    rows = models.PositiveIntegerField()
    #: What the form offers: see `profiles.Profile`.
    columns = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]


@dataclass(frozen=True)
class Source:
    """One of: an uploaded table, a study's people of one origin, or picture sets."""

    upload: Upload | None = None
    study: Study | None = None
    origin: str = ""
    sets: tuple[PictureSet, ...] = ()

    def __str__(self) -> str:
        if self.upload:
            return self.upload.name
        if self.study:
            return f"{self.study.name} ({Origin(self.origin).label.lower()})"
        return ", ".join(each.name for each in self.sets) or "Picture sets that were deleted"

    @property
    def has_pictures(self) -> bool:
        return not (self.upload or self.study)

    @property
    def form_url(self) -> str:
        query: dict[str, Any] = {"sets": [each.pk for each in self.sets]}
        if self.upload:
            query = {"table": self.upload.pk}
        elif self.study:
            query = {"responses": f"{self.study.pk}-{self.origin}"}
        return f"{reverse('gaps:new')}?{urlencode(query, doseq=True)}"


class GapReport(models.Model):
    owner = models.ForeignKey(Member, models.CASCADE, related_name="classifier_reports")
    title = models.CharField(max_length=300)
    #: What is predicted, in words.
    target = models.TextField()
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="reports")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="classifier_reports")
    origin = models.CharField(max_length=10, choices=Origin, blank=True)
    sets = models.ManyToManyField(PictureSet, related_name="classifier_reports")
    question = models.JSONField()
    settings = models.JSONField()
    #: Whether to run again by itself as the study grows.
    follow = models.BooleanField(default=True)

    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    #: The study's count of completions and of retractions when the job was queued.
    people = models.PositiveIntegerField(default=0)
    retractions = models.BigIntegerField(default=0)

    #: An `analysis.classifiers.report.Report`, which names its format's version.
    result = models.JSONField(null=True)
    headline = models.TextField(blank=True)
    #: The id of the picture behind each of the result's mistakes.
    pictures = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("gaps:report", args=[self.pk])

    @property
    def source(self) -> Source:
        return Source(self.upload, self.study, self.origin, () if self.upload or self.study else tuple(self.sets.all()))

    def controllable_by(self, member: Member) -> bool:
        return self.owner_id == member.pk or (self.study is not None and self.study.can_edit(member))

    def require_control(self, member: Member) -> None:
        if not self.controllable_by(member):
            raise PermissionDenied("Only the member who made this report, or one who may edit its study, can do this.")


@receiver(post_delete, sender=Upload)
def _delete_file(instance: Upload, **_: Any) -> None:
    transaction.on_commit(partial(default_storage.delete, instance.file))


@receiver(post_delete, sender=GapReport)
def _delete_job(instance: GapReport, **_: Any) -> None:
    """Also when the report goes with its study or its table: the job's files hold scores for single rows."""
    for job in Job.objects.filter(pk=instance.job_id or 0):
        delete_job(job)
