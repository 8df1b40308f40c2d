"""One settings file for a laptop and for a cluster. The environment variables are listed in docs/admin.md."""

import sqlite3
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.utils.functional import lazy

from brushstroke.folders import data_folder, secret_key

django_stubs_ext.monkeypatch()
env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel holds templates/ and static/ inside the package; a checkout, beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = data_folder()
IS_DEMO = env.bool("BRUSHSTROKE_DEMO", False)

DEBUG = False
# Lazy, so that commands which need no site leave no folder behind.
SECRET_KEY = env.str("BRUSHSTROKE_SECRET_KEY", "") or lazy(secret_key, str)(DATA_DIR)

INSTALLED_APPS = [
    "brushstroke",
    "brushstroke.guide",
    "robotadmin",
    "analysis.results",
    "analysis.distances",
    "analysis.gaps",
    "culturize.translators",
    "culturize.collectors",
    "culturize.scenes",
    "survey",
    "survey.builder",
    "survey.exchange",
    "lab.members",
    "lab.pictures",
    "lab.jobs",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "rest_framework",
    "drf_spectacular",
    "axes",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "brushstroke.middleware.guard_requests",
    "brushstroke.middleware.serve_cookieless_routes",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "lab.members.access.RequireRuleMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
# Participants, robots and health checks are served without sessions or cookies.
COOKIELESS_PREFIXES = ("/s/", "/robot/", "/healthz")

ROOT_URLCONF = "brushstroke.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "brushstroke.navigation.navigation",
            ]
        },
    }
]
FORM_RENDERER = "brushstroke.form_renderer.HouseRenderer"

LANGUAGE_CODE = "en-gb"
TIME_ZONE = env.str("BRUSHSTROKE_TIME_ZONE", "UTC")

# The address

PUBLIC_URL = env.str("BRUSHSTROKE_URL", "").rstrip("/")
BEHIND_TLS_PROXY = PUBLIC_URL.startswith("https://")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("BRUSHSTROKE_ALLOWED_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if BEHIND_TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Browsers' preload list takes whole registered domains, and a lab's site is nearly always a subdomain.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

# Plotly writes style attributes, and draws its downloads through data: and blob: addresses.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
)
MAX_REQUEST_BYTES = 2 * 1024**3
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 1024**2
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
DATA_UPLOAD_MAX_NUMBER_FILES = 500

# The database

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "brushstroke.sqlite3"}
}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # Older releases can corrupt a WAL database that has concurrent connections.
    _sqlite = sqlite3.sqlite_version_info
    _wal_is_safe = _sqlite >= (3, 51, 3) or (3, 50, 7) <= _sqlite < (3, 51) or (3, 44, 6) <= _sqlite < (3, 45)
    DATABASES["default"]["CONN_MAX_AGE"] = None
    DATABASES["default"]["OPTIONS"] = {
        # A transaction that starts as a read cannot wait for the write lock later: it fails at once.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": f"PRAGMA journal_mode={'WAL' if _wal_is_safe else 'PERSIST'};"
        "PRAGMA journal_size_limit=8000000; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    # A pool, because there are more web threads than PostgreSQL allows connections by default.
    # It has no health checks: after a restart they sleep ever longer for each dead connection, up to a minute in all.
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 16, "timeout": 30}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Files

MEDIA_ROOT = DATA_DIR / "files"
STATIC_URL = "/static/"
STATIC_ROOT = DATA_DIR / "static"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder", "brushstroke.assets.VendorFinder"]
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "brushstroke.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "brushstroke.assets.AssetStorage"},
}
if _bucket := env.str("BRUSHSTROKE_S3_BUCKET", ""):
    # boto3 reads AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY itself.
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {"bucket_name": _bucket, "file_overwrite": False, "max_memory_size": 32 * 1024**2},
    }
warnings.filterwarnings("ignore", "No directory at", module="django.core.handlers.base")

# Jobs

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or f"sqla+sqlite:///{DATA_DIR / 'broker.sqlite3'}"
JOB_SLICE_SECONDS = env.float("BRUSHSTROKE_SLICE_SECONDS", 60.0)
JOB_LEASE_SECONDS = env.float("BRUSHSTROKE_LEASE_SECONDS", 90.0)

# Members

AUTH_USER_MODEL = "members.Member"
LOGIN_URL = "members:sign_in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS: list[dict[str, Any]] = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
# Cookies ignore ports, so the demo would otherwise sign you out of a real site on the same machine.
SESSION_COOKIE_NAME = "brushstroke_demo" if IS_DEMO else "brushstroke"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
# One name at one address is locked, so a campus behind one address can still sign in.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = 0.25  # hours
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_CLIENT_IP_CALLABLE = "lab.members.access.client_address"
AXES_USERNAME_CALLABLE = "lab.members.access.tried_name"
AXES_LOCKOUT_TEMPLATE = "members/locked.html"

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "lab.members.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "lab.api.Pages",
    "DEFAULT_SCHEMA_CLASS": "lab.api_schema.Schema",
    "EXCEPTION_HANDLER": "lab.api.describe_error",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Brushstroke",
    "DESCRIPTION": "Pictures, jobs, studies, responses, results, reports and robots.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    # The default hook names each set of choices after its field, and several apps have a "state" and an "origin".
    "POSTPROCESSING_HOOKS": [],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"routes": {"()": "brushstroke.logs.RoutesNotPaths"}},
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "filters": ["routes"], "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # Its warnings hold addresses, and names that are sometimes mistyped passwords.
        "axes": {"level": "ERROR"},
    },
}
