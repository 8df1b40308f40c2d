"""The real settings, in a scratch folder. DATABASE_URL runs the suite on PostgreSQL."""

import atexit
import os
import shutil
import tempfile

os.environ["BRUSHSTROKE_DATA"] = _scratch = tempfile.mkdtemp(prefix="brushstroke-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)

from brushstroke.settings import *  # noqa: E402, F403
from brushstroke.settings import DATA_DIR, DATABASES, STORAGES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, not memory, so that threads meet real locks.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
STORAGES["staticfiles"] = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
WHITENOISE_USE_FINDERS = WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
