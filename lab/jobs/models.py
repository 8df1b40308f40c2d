from typing import IO

from django.core.files.storage import default_storage
from django.db import models
from django.utils import timezone

from lab.members.models import Member


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> "JobQuerySet":
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])

    def visible_to(self, member: Member) -> "JobQuerySet":
        """Admins see every job. Others see their own, and those that work on the shared library."""
        return self if member.is_admin else self.filter(models.Q(owner=member) | models.Q(private=False))


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=60)
    queue = models.CharField(max_length=20)
    title = models.CharField(max_length=300)
    owner = models.ForeignKey(Member, models.PROTECT, null=True, related_name="jobs")
    private = models.BooleanField(default=False)
    #: The path of the page that shows what the job makes.
    link = models.CharField(max_length=300, blank=True)
    params = models.JSONField(default=dict)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    #: Raised by every claim. A worker's writes name its attempt, which shuts out a worker that was replaced.
    attempt = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=200, blank=True)
    lease_until = models.DateTimeField(null=True)
    sent_at = models.DateTimeField(null=True)
    crashes = models.PositiveSmallIntegerField(default=0)
    cancel_requested = models.BooleanField(default=False)
    #: "Stop and keep": the handler wraps up with what it has.
    stop_requested = models.BooleanField(default=False)

    checkpoint = models.JSONField(default=dict)
    #: The handler's name for a file: its name in storage.
    files = models.JSONField(default=dict)
    fraction = models.FloatField(default=0)
    message = models.CharField(max_length=300, blank=True)
    #: Whatever the job's page shows while it runs.
    detail = models.JSONField(default=dict)
    seconds_worked = models.FloatField(default=0)
    seconds_left = models.FloatField(null=True)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)

    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def is_active(self) -> bool:
        return self.state in (Job.State.QUEUED, Job.State.RUNNING)

    @property
    def percent(self) -> int:
        return int(self.fraction * 100)

    @property
    def time_left(self) -> str:
        if self.seconds_left is None or not self.is_active:
            return ""
        if self.seconds_left < 55:
            return f"about {max(5, round(self.seconds_left / 5) * 5)} s left"
        minutes = round(self.seconds_left / 60)
        return f"about {minutes} min left" if minutes < 100 else f"about {minutes / 60:.0f} h left"

    def controllable_by(self, member: Member) -> bool:
        return member.is_admin or self.owner_id == member.pk

    def open_file(self, name: str) -> IO[bytes]:
        """A file of the last checkpoint. It is still there after a failure or a cancellation."""
        return default_storage.open(self.files[name])
