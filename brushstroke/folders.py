"""Where a site keeps its data, and the secret key that lives there."""

import os
import secrets
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

SHARED_SERVICES = ("DATABASE_URL", "CELERY_BROKER_URL", "BRUSHSTROKE_S3_BUCKET", "BRUSHSTROKE_URL")


def data_folder() -> Path:
    chosen = os.environ.get("BRUSHSTROKE_DATA")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("brushstroke", appauthor=False)


def enter_demo_environment() -> None:
    """Points this process and its children at the demo's folder, and away from a real site's services."""
    os.environ["BRUSHSTROKE_DATA"] = str(data_folder() / "demo")
    os.environ["BRUSHSTROKE_DEMO"] = "true"
    for name in SHARED_SERVICES:
        os.environ.pop(name, None)


@cache
def secret_key(folder: Path) -> str:
    """The folder's key, made on first use and readable by its owner alone."""
    path = folder / "secret_key"
    if not path.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # A link appears whole or not at all, so processes that start together agree on one key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def replace_secret_key(folder: Path, key: str) -> None:
    """What a restored site signed before, such as links that it handed out, stays valid."""
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:
        draft.write(key)
    Path(draft.name).replace(folder / "secret_key")
