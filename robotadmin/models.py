import secrets
from datetime import timedelta

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from analysis.distances.models import Version
from lab.jobs.models import Job
from lab.pictures.models import Picture

#: No robot is ever asked to keep a distance outside this range. The bridge applies the same one again.
NEAREST_CM, FARTHEST_CM = 45, 200
#: Near the middle of the conversational range, 45 to 120 cm.
USUAL_CM = 80
#: The picture preference of someone who wants no variant.
ORIGINAL = "original"
#: A robot's calls are noted this rarely, so that polling does not compete with participants for the write lock.
SEEN_INTERVAL = timedelta(seconds=15)

SAFE_DISTANCE = [MinValueValidator(NEAREST_CM), MaxValueValidator(FARTHEST_CM)]
language_code = RegexValidator(r"\A[a-z]{2,3}(-[A-Za-z0-9]{2,8})?\Z", "Give a language code such as en, it or zh-Hant.")


def new_code() -> str:
    """Eight characters that are hard to misread, and that no spreadsheet takes for a number or a date."""
    return "R" + "".join(secrets.choice("23456789ACDEFHJKMNPRTVWXY") for _ in range(7))


def culture_key(text: str) -> str:
    return " ".join(text.lower().split())


class Person(models.Model):
    """Someone whom robots serve. What they have stated comes before anything inferred from their culture."""

    name = models.CharField(max_length=100, help_text="Shown on the tablet. It is left out of the log's export.")
    #: Joins the log to a questionnaire.
    code = models.CharField(max_length=8, unique=True, default=new_code, editable=False)
    language = models.CharField(
        max_length=12, default="en", validators=[language_code], help_text="A code such as en, it or ja."
    )
    culture = models.CharField(max_length=100, blank=True, help_text="Picks the variant of each picture.")
    country = models.CharField(
        max_length=100, blank=True, help_text="A name or ISO code, to take scores from the active controller's table."
    )
    #: By variable. These come before the country's.
    scores = models.JSONField(default=dict, blank=True)
    stated_distance_cm = models.FloatField(
        "their own distance, in cm",
        null=True,
        blank=True,
        validators=SAFE_DISTANCE,
        help_text="Comes before any controller.",
    )
    preferred_pictures = models.CharField(
        "their own choice of pictures",
        max_length=100,
        blank=True,
        help_text=f"A culture, or “{ORIGINAL}”. Comes before their culture.",
    )

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("robots:person", args=[self.pk])

    @property
    def wanted_culture(self) -> str:
        return culture_key(self.preferred_pictures or self.culture or ORIGINAL)


class Sequence(models.Model):
    name = models.CharField(max_length=200)
    language = models.CharField("language of the captions", max_length=12, default="en", validators=[language_code])
    #: The number of steps, kept here because every poll needs it.
    length = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("robots:sequence", args=[self.pk])


class Step(models.Model):
    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="steps")
    #: From 1, without gaps.
    number = models.PositiveIntegerField()
    caption = models.CharField(max_length=300)
    #: The caption by language code.
    translations = models.JSONField(default=dict, blank=True)
    picture = models.ForeignKey(Picture, models.PROTECT, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["sequence_id", "number"]


class Variant(models.Model):
    """A step's picture for one culture. Robots show it only once it is approved."""

    step = models.ForeignKey(Step, models.CASCADE, related_name="variants")
    #: As `culture_key` spells it.
    culture = models.CharField(max_length=100)
    #: Empty while its job is generating it.
    picture = models.ForeignKey(Picture, models.PROTECT, null=True, related_name="+")
    approved = models.BooleanField(default=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["step_id", "culture"]
        constraints = [models.UniqueConstraint(fields=["step", "culture"], name="one_variant_a_culture")]


class Robot(models.Model):
    name = models.CharField(max_length=100)
    #: None once the key is revoked.
    key_digest = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001
    people = models.ManyToManyField(Person, blank=True, related_name="robots")
    may_move = models.BooleanField(
        "allow it to move", default=False, help_text="The bridge must be started with --move as well."
    )
    last_seen = models.DateTimeField(null=True)

    person = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")
    step = models.ForeignKey(Step, models.SET_NULL, null=True, related_name="+")
    #: A round of pairs in progress, as `robotadmin.choosing` keeps it.
    choosing = models.JSONField(null=True)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("robots:robot", args=[self.pk])

    @property
    def is_online(self) -> bool:
        return bool(self.key_digest and self.last_seen and timezone.now() - self.last_seen < 2 * SEEN_INTERVAL)


class Policy(models.Model):
    """The one row that says where distances come from for people who have stated none."""

    constant_cm = models.FloatField("constant distance, in cm", default=USUAL_CM, validators=SAFE_DISTANCE)
    version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+")


class Event(models.Model):
    """A line of the log. It copies what was on show, so that later edits cannot rewrite it."""

    class Kind(models.TextChoices):
        SENT = "sent"
        SHOWED = "showed"
        SPOKE = "spoke"
        MOVED = "moved"
        STOPPED = "stopped"
        TAPPED = "tapped"
        CHOSE = "chose"
        ERROR = "error"

    at = models.DateTimeField(default=timezone.now)
    robot = models.ForeignKey(Robot, models.SET_NULL, null=True, related_name="events")
    robot_name = models.CharField(max_length=100)
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="events")
    kind = models.CharField(max_length=10, choices=Kind)
    simulated = models.BooleanField(default=False)
    revision = models.CharField(max_length=20)
    #: The values of `robotadmin.log.SCENE_COLUMNS`.
    scene = models.JSONField(default=dict)
    detail = models.CharField(max_length=300, blank=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["robot", "simulated", "kind", "-id"], name="latest_event_of_a_kind")]
