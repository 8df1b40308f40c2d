"""Studies, their frozen versions, and the people who answer them."""

import secrets
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from lab.members.models import Member
from lab.pictures.models import Picture
from survey.definition import Definition
from survey.layout import Layout


def new_slug() -> str:
    """Unguessable, yet short enough to type from a poster: no capitals, and no letters that look like digits."""
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(14))


def new_token() -> str:
    return secrets.token_hex(16)


class Origin(models.TextChoices):
    """Where answers came from. People of different origins are never read together."""

    REAL = "real", "Participants"
    PILOT = "pilot", "Pilot participants"
    SIMULATED = "simulated", "Simulated participants"
    IMPORTED = "imported", "Imported participants"


class StudyQuerySet(models.QuerySet["Study"]):
    def visible_to(self, member: Member) -> "StudyQuerySet":
        return self.filter(Q(owner=member) | Q(pk__in=Share.objects.filter(member=member).values("study")))

    def editable_by(self, member: Member) -> "StudyQuerySet":
        shared = Share.objects.filter(member=member, role=Share.Role.EDIT)
        return self.filter(Q(owner=member) | Q(pk__in=shared.values("study")))

    def touch(self, *, retraction: bool = False) -> None:
        """Tell everything that caches results that they have changed."""
        self.update(revision=F("revision") + 1, retractions=F("retractions") + int(retraction))


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    name = models.CharField(max_length=200)  # For researchers. Participants see the definition's title.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="studies")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    slug = models.CharField(max_length=20, unique=True, default=new_slug)
    pilot_slug = models.CharField(max_length=20, unique=True, default=new_slug)
    draft_document = models.JSONField()
    draft_revision = models.PositiveIntegerField(default=0)
    current = models.ForeignKey("Version", models.SET_NULL, null=True, related_name="+")  # What new people answer.
    piloted = models.ForeignKey("Version", models.SET_NULL, null=True, related_name="+")  # What the pilot link opens.
    closes_at = models.DateTimeField(null=True)
    revision = models.BigIntegerField(default=0)  # Moves whenever results may have changed.
    retractions = models.BigIntegerField(default=0)  # Moves too, unless people were only added or the state changed.
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = StudyQuerySet.as_manager()

    class Meta:
        ordering = ["-updated_at", "-id"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    @property
    def draft(self) -> Definition:
        """Parsed at each use, so keep it in a variable."""
        return Definition.parse(self.draft_document)

    @property
    def status(self) -> str:
        """The state, with a closing date that has just passed taken into account."""
        due = self.closes_at is not None and self.closes_at <= timezone.now()
        return self.State.CLOSED if due and self.state != self.State.DRAFT else self.state

    @property
    def has_changes(self) -> bool:
        """Whether the draft differs from the published version."""
        return self.current is None or self.current.definition != self.draft

    def can_edit(self, member: Member) -> bool:
        return self.owner_id == member.pk or self.shares.filter(member=member, role=Share.Role.EDIT).exists()


class Share(models.Model):
    class Role(models.TextChoices):
        EDIT = "edit", "Can edit"
        VIEW = "view", "Can view"

    study = models.ForeignKey(Study, models.CASCADE, related_name="shares")
    member = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="shares")
    role = models.CharField(max_length=4, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "member"], name="survey_one_share_each")]


class VersionManager(models.Manager["Version"]):
    def get_queryset(self) -> models.QuerySet["Version"]:
        return super().get_queryset().defer("document")


class Version(models.Model):
    """A frozen definition. Pilots and published versions are numbered apart."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    is_pilot = models.BooleanField(default=False)
    document = models.JSONField()
    digest = models.CharField(max_length=64, db_index=True)  # Of the document.
    retention_days = models.PositiveIntegerField(null=True)  # From the document, where a query can find it.
    created_at = models.DateTimeField(default=timezone.now)

    objects = VersionManager()

    class Meta:
        base_manager_name = "objects"
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "is_pilot", "number"], name="survey_version_number")]

    def __str__(self) -> str:
        return f"{'Pilot' if self.is_pilot else 'Version'} {self.number}"

    @property
    def layout(self) -> Layout:
        return layout_of(self.digest)

    @property
    def definition(self) -> Definition:
        return self.layout.definition

    def pictures(self) -> dict[str, Picture]:
        """The library's pictures, by stimulus key. An imported study's stimuli may have none."""
        held = {picture.sha256: picture for picture in Picture.objects.filter(showings__version=self).distinct()}
        return {s.key: held[s.picture] for s in self.definition.stimuli if s.picture and s.picture in held}


@lru_cache(maxsize=64)
def layout_of(digest: str) -> Layout:
    return Layout(Definition.parse(Version.objects.filter(digest=digest).values_list("document", flat=True)[0]))


class Showing(models.Model):
    """A picture as one section of a version shows it, behind a token that tells nothing. It can't be deleted."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="showings")
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="showings")
    section = models.CharField(max_length=80, blank=True)  # Empty if the version lists the picture but never shows it.
    width = models.PositiveIntegerField()  # Of the section's canvas.
    height = models.PositiveIntegerField()
    token = models.CharField(max_length=32, unique=True, default=new_token)


class Participation(models.Model):
    class State(models.TextChoices):
        ACTIVE = "active", "Not finished"
        COMPLETE = "complete", "Completed"
        SCREENED_OUT = "screened_out", "Screened out"
        OVER_QUOTA = "over_quota", "Over quota"
        TIMED_OUT = "timed_out", "Came back too late"

    version = models.ForeignKey(Version, models.CASCADE, related_name="participations", db_index=False)
    origin = models.CharField(max_length=10, choices=Origin)
    state = models.CharField(max_length=12, choices=State, default=State.ACTIVE)
    token = models.CharField(max_length=64, null=True, unique=True)  # noqa: DJ001 (none if imported or simulated)
    plan: "models.JSONField[Any]" = models.JSONField(null=True)  # See `plans.Plan`.
    condition = models.CharField(max_length=80, blank=True)
    language = models.CharField(max_length=12, blank=True)
    position = models.IntegerField(default=0)  # In the plan, of the screen that they are to answer next.
    screen = models.CharField(max_length=170, blank=True)  # Its key: where a drop-out left.
    counted = models.BooleanField(default=False)  # Whether they hold a place in the study's tally.
    quotas = models.JSONField(default=list)  # The keys of the quotas that they fall under.
    consented_at = models.DateTimeField(null=True)  # To the consent text of `version`, in `language`.
    started_at = models.DateTimeField(null=True)
    seen_at = models.DateTimeField(default=timezone.now)  # When an answer last arrived.
    finished_at = models.DateTimeField(null=True)
    flags = models.PositiveSmallIntegerField(default=0)  # See `records.flag_names`. Set on completion.
    excluded = models.BooleanField(default=False)
    exclusion_reason = models.CharField(max_length=300, blank=True)
    decided_by_hand = models.BooleanField(default=False)  # A researcher, not a frozen rule, set `excluded`.
    batch = models.CharField(max_length=64, blank=True)  # Names the import or simulation that stored them.
    source_key = models.CharField(max_length=200, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["version", "origin", "state", "counted"], name="survey_people"),
            models.Index(fields=["version", "origin"], condition=Q(excluded=True), name="survey_excluded"),
        ]


class Answer(models.Model):
    """What was sent at once: a participant's screen, or everything from an imported or simulated person."""

    participation = models.ForeignKey(Participation, models.CASCADE, related_name="answers", db_index=False)
    position = models.IntegerField()
    given = models.JSONField()  # Values by column key, as `layout.Column` describes.
    times = models.JSONField()  # [screen key, milliseconds] for each screen, in the order shown.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participation", "position"], name="survey_answered_once")]


class Record(models.Model):
    """A complete person's answers, packed by `records.pack`. Ids follow the order of completion."""

    participation = models.OneToOneField(Participation, models.CASCADE, related_name="record")
    version = models.ForeignKey(Version, models.CASCADE, related_name="records", db_index=False)
    origin = models.CharField(max_length=10, choices=Origin)
    format = models.PositiveSmallIntegerField(default=1)
    data = models.BinaryField()
    trace = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["version", "origin", "id"], name="survey_records")]


class RecruitmentId(models.Model):
    """Who a participant is on Prolific or SONA, or the code in their link. No read of answers touches this table."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="recruitment_ids", db_index=False)
    participation = models.OneToOneField(Participation, models.CASCADE, related_name="recruitment_id")
    platform = models.CharField(max_length=10)  # "prolific", "sona" or "link".
    identifier = models.CharField(max_length=100)
    details = models.JSONField(default=dict)  # Prolific's STUDY_ID and SESSION_ID.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "identifier"], name="survey_one_go_each")]


class Tally(models.Model):
    """How many finished or active people hold each condition, quota, subset screen and side. See `survey.balance`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="tallies", db_index=False)
    origin = models.CharField(max_length=10, choices=Origin)
    counts = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "origin"], name="survey_one_tally")]
