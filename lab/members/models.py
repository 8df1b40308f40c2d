from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


class MemberManager(BaseUserManager["Member"]):
    def get_by_natural_key(self, username: str | None) -> "Member":
        return self.get(username__iexact=username)


class Member(AbstractBaseUser):
    """A researcher or an admin. Members are disabled and never deleted, so their studies keep an owner."""

    username = models.CharField("name", max_length=150, unique=True)
    is_admin = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    joined_at = models.DateTimeField(default=timezone.now)

    objects = MemberManager()
    USERNAME_FIELD = "username"

    class Meta:
        ordering = ["username"]
        constraints = [
            models.UniqueConstraint(
                Lower("username"), name="member_name_any_case", violation_error_message="That name is taken."
            )
        ]


class Link(models.Model):
    """A link that works once. Only a hash of its token is kept."""

    class Purpose(models.TextChoices):
        FIRST_ADMIN = "first_admin"
        INVITE_ADMIN = "invite_admin"
        INVITE_RESEARCHER = "invite_researcher"
        RESET = "reset"
        SIGN_IN = "sign_in"

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=20, choices=Purpose)
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="links")
    made_by = models.ForeignKey(Member, models.CASCADE, null=True, related_name="links_made")
    note = models.CharField(max_length=150, blank=True)
    expires_at = models.DateTimeField()


class Token(models.Model):
    """A personal key to the API. Only its hash is kept."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]


class AuditEntry(models.Model):
    """Who did what. The subject is text, so that the entry outlives the thing."""

    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=100)
    subject = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
