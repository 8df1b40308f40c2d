from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse
from django.utils import timezone

from lab.members.models import Member

if TYPE_CHECKING:
    from analysis.fuzzy.controller import Controller as Fitted
    from analysis.fuzzy.scores import Scores


class Owned(models.Model):
    """Every member may read these. One without an owner came with the site."""

    name = models.CharField(max_length=200)
    owner = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def editable_by(self, member: Member) -> bool:
        return member.is_admin or self.owner_id == member.pk


class ScoreTable(Owned):
    """Cultural scores as uploaded. It never changes: new data is a new table."""

    document = models.JSONField()
    row_count = models.PositiveIntegerField()
    variables = models.JSONField(default=list)
    fictional = models.BooleanField(default=False)

    def get_absolute_url(self) -> str:
        return reverse("distances:table", args=[self.pk])

    @property
    def scores(self) -> "Scores":
        return load_scores(self.pk, self.created_at)


class Measurements(Owned):
    """Measured distances: a country for each row, and [title, centimetres for each row] for each column."""

    countries = models.JSONField()
    columns = models.JSONField()
    #: The title of the column to test against, or empty until someone has chosen.
    column = models.TextField(blank=True)

    class Meta(Owned.Meta):
        verbose_name = verbose_name_plural = "measurements"

    def get_absolute_url(self) -> str:
        return reverse("distances:measurements", args=[self.pk])

    @property
    def titles(self) -> list[str]:
        return [title for title, _ in self.columns]

    def measured(self) -> list[tuple[str, float]]:
        cells = dict(self.columns)[self.column]
        return [(country, cm) for country, cm in zip(self.countries, cells, strict=True) if cm is not None]


class Controller(Owned):
    #: The paper's controller, which every site has and any member may refit or calibrate.
    shipped = models.BooleanField(default=False)

    class Meta(Owned.Meta):
        constraints = [
            models.UniqueConstraint(fields=["shipped"], condition=models.Q(shipped=True), name="one_shipped_controller")
        ]

    def get_absolute_url(self) -> str:
        return reverse("distances:controller", args=[self.pk])

    def editable_by(self, member: Member) -> bool:
        return self.shipped or super().editable_by(member)

    def latest(self) -> "Version":
        return Version.objects.light().filter(controller=self).latest("number")


class VersionQuerySet(models.QuerySet["Version"]):
    def light(self) -> "VersionQuerySet":
        return self.select_related("controller", "table", "author").defer("document", "table__document")

    def newest(self) -> "VersionQuerySet":
        """Of each controller, the paper's first."""
        last = Version.objects.filter(controller=models.OuterRef("controller")).values("number")[:1]
        return self.light().filter(number=models.Subquery(last)).order_by("-controller__shipped", "controller")


class Version(models.Model):
    """One fit. It never changes, so robots that use it are not affected by later edits."""

    controller = models.ForeignKey(Controller, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    table = models.ForeignKey(ScoreTable, models.PROTECT, null=True, related_name="versions")
    rules = models.TextField()
    radius = models.FloatField()
    document = models.JSONField()
    note = models.CharField(max_length=500)
    #: The fingerprint of the evidence that its distance was calibrated to, on which it must be cross-validated.
    calibrated_to = models.CharField(max_length=100, blank=True)
    author = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    objects = VersionQuerySet.as_manager()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["controller", "number"], name="one_controller_version_a_number")]

    def __str__(self) -> str:
        return f"{self.controller}, version {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("distances:report", args=[self.pk])

    @property
    def fitted(self) -> "Fitted":
        return load_controller(self.pk, self.created_at)

    @property
    def scores(self) -> "Scores | None":
        return self.table.scores if self.table else None


# Rows of both kinds never change. The time tells them from rows with the same key in a database restored since.
@lru_cache(maxsize=32)
def load_controller(pk: int, created_at: datetime) -> "Fitted":
    from analysis.fuzzy.controller import Controller as Fitted

    return Fitted.from_document(Version.objects.values_list("document", flat=True).get(pk=pk))


@lru_cache(maxsize=8)
def load_scores(pk: int, created_at: datetime) -> "Scores":
    from analysis.fuzzy.scores import Scores

    return Scores.from_document(ScoreTable.objects.values_list("document", flat=True).get(pk=pk))
