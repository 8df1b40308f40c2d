from django.db import models
from django.urls import reverse
from django.utils import timezone

from lab.jobs.models import Job
from lab.members.models import Member
from lab.pictures.models import Picture


class TranslatorQuerySet(models.QuerySet["Translator"]):
    def ready(self) -> "TranslatorQuerySet":
        """Those that have a model: finished, imported, or with a checkpoint so far."""
        return self.filter(models.Q(does_forward=True) | models.Q(does_reverse=True)).defer("record")

    def leading_to(self, culture: str) -> "TranslatorQuerySet":
        """See `Translator.reverse_for` for the direction."""
        forward = models.Q(does_forward=True, culture_b__iexact=culture)
        return self.ready().filter(forward | models.Q(does_reverse=True, culture_a__iexact=culture))


class Translator(models.Model):
    class Origin(models.TextChoices):
        TRAINED = "trained"
        IMPORTED = "imported"
        STARTER = "starter"

    name = models.CharField(max_length=200)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.TRAINED)
    engine = models.CharField(max_length=10)
    culture_a = models.CharField(max_length=100)
    culture_b = models.CharField(max_length=100)
    object_class = models.CharField("class", max_length=100, blank=True)
    owner = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    #: The job that trains or imports it. Its files are the model, the run's state and the sample grids.
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    does_forward = models.BooleanField(default=False)
    does_reverse = models.BooleanField(default=False)
    #: The engine's `Settings`, `Record` and `Evaluation`s, as data.
    settings = models.JSONField(default=dict)
    record = models.JSONField(default=dict)
    evaluation = models.JSONField(default=list)
    credit = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = TranslatorQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("translators:detail", args=[self.pk])

    @property
    def is_ready(self) -> bool:
        return self.does_forward or self.does_reverse

    @property
    def is_busy(self) -> bool:
        return self.job is not None and self.job.is_active

    @property
    def can_train_further(self) -> bool:
        return self.job is not None and self.job.state == Job.State.DONE and "state" in self.job.files

    def cultures(self, reverse: bool) -> tuple[str, str]:
        """From, and to."""
        return (self.culture_b, self.culture_a) if reverse else (self.culture_a, self.culture_b)

    def reverse_for(self, culture: str) -> bool:
        """The direction that leads to this culture."""
        return not (self.does_forward and self.culture_b.casefold() == culture.casefold())

    def jobs(self) -> models.QuerySet[Job]:
        return Job.objects.filter(kind__startswith="translators.", params__translator=self.pk)


class RunPicture(models.Model):
    """A picture that a run was given. The sets may change afterwards; this does not."""

    translator = models.ForeignKey(Translator, models.CASCADE, related_name="run_pictures")
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="+")
    side = models.PositiveSmallIntegerField()  # 0 for set A, 1 for set B
    #: "train" or "held out". Blank until the split is made, and for a picture that was left out.
    role = models.CharField(max_length=10, blank=True)

    class Meta:
        ordering = ["pk"]


class Candidate(models.Model):
    """A translation that waits for review. It enters the library only when it is accepted and filed."""

    class Verdict(models.TextChoices):
        UNDECIDED = "undecided"
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    translator = models.ForeignKey(Translator, models.CASCADE, related_name="candidates")
    source = models.ForeignKey(Picture, models.PROTECT, related_name="+")
    reverse = models.BooleanField()
    variant = models.PositiveIntegerField(default=0)
    #: Its files in storage are this with .png, .view.jpg and .thumbnail.jpg.
    stem = models.CharField(max_length=200)
    credit = models.TextField(blank=True)
    verdict = models.CharField(max_length=10, choices=Verdict, default=Verdict.UNDECIDED)

    class Meta:
        ordering = ["reverse", "source_id"]
        constraints = [
            models.UniqueConstraint(fields=["translator", "source", "reverse"], name="one_candidate_a_source")
        ]

    @property
    def files(self) -> dict[str, str]:
        return {"full": f"{self.stem}.png", **{size: f"{self.stem}.{size}.jpg" for size in ("view", "thumbnail")}}
