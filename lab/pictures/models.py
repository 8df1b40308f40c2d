from django.db import models
from django.urls import reverse
from django.utils import timezone


class Picture(models.Model):
    """An immutable original, stored under its hash, with its labels and provenance."""

    class Kind(models.TextChoices):
        OBJECT = "object"
        SCENE = "scene"

    class Method(models.TextChoices):
        PHOTOGRAPH = "", "original"
        TRANSLATED = "translated"
        PASTED = "pasted"

    sha256 = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=255)
    #: As shown, upright.
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.OBJECT)
    object_class = models.CharField("class", max_length=100, blank=True)
    #: For a generated picture, the culture that it was translated into.
    culture = models.CharField(max_length=100, blank=True)
    #: Shared by views of one object, and by versions of one room.
    object_key = models.CharField("object", max_length=200, blank=True)

    made_from = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="derived")
    method = models.CharField(max_length=12, choices=Method, blank=True)
    title = models.CharField(max_length=500, blank=True)
    author = models.CharField(max_length=500, blank=True)
    licence = models.CharField(max_length=200, blank=True)
    licence_url = models.URLField(max_length=1000, blank=True)
    source_url = models.URLField(max_length=1000, blank=True)
    #: One line for each other picture that went into this one, such as an object pasted into a room.
    further_credits = models.TextField(blank=True, max_length=10_000)
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("pictures:picture", args=[self.pk])

    @property
    def original_name(self) -> str:
        """Its name in storage."""
        return f"originals/{self.sha256[:2]}/{self.sha256}"

    @property
    def thumbnail_url(self) -> str:
        """For members only, like `view_url`. The hash in it lets browsers keep the picture for ever."""
        return reverse("pictures:image", args=[self.sha256, "thumbnail"])

    @property
    def view_url(self) -> str:
        return reverse("pictures:image", args=[self.sha256, "view"])


class PictureSet(models.Model):
    name = models.CharField(max_length=200, unique=True)
    description = models.TextField(blank=True, max_length=2000)
    pictures = models.ManyToManyField(Picture, related_name="sets")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("pictures:set", args=[self.pk])


class Embedding(models.Model):
    picture = models.ForeignKey(Picture, models.CASCADE, related_name="embeddings")
    network = models.CharField(max_length=100)
    #: Little-endian float32.
    vector = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["picture", "network"], name="one_embedding_a_network")]
