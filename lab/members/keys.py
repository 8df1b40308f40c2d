"""Random secrets that are shown once and stored as hashes."""

import hashlib
import secrets


def new_key() -> str:
    return secrets.token_urlsafe(32)


def digest(key: str) -> str:
    """A fast hash is enough, since a key has 256 random bits."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
