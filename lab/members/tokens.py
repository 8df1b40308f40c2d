"""Personal tokens for the API."""

from datetime import timedelta

from django.utils import timezone
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from lab.members import audit, keys
from lab.members.models import Member, Token


def create_token(member: Member, name: str) -> str:
    """Returns the key, which cannot be read again."""
    key = keys.new_key()
    Token.objects.create(member=member, name=name, digest=keys.digest(key))
    audit.record(member, "made an API token", name)
    return key


def revoke_token(token: Token) -> None:
    token.delete()
    audit.record(token.member, "revoked an API token", token.name)


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Member, Token]:
        token = Token.objects.select_related("member").filter(digest=keys.digest(key), member__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("The token is unknown or was revoked. Make a new one on your account page.")
        now = timezone.now()
        # Noted once an hour, so that reading through the API does not compete with participants for the write lock.
        if token.used_at is None or now - token.used_at > timedelta(hours=1):
            Token.objects.filter(pk=token.pk).update(used_at=now)
        return token.member, token
