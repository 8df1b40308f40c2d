"""Static files: the few taken from other packages, and collecting them all at start-up."""

import hashlib
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles.finders import BaseFinder, get_finders
from django.core.files.storage import FileSystemStorage
from django.core.management import call_command
from whitenoise.storage import CompressedManifestStaticFilesStorage

# Prefix in static URLs: package, folder in it, files. Those packages hold many megabytes more that no page uses.
VENDOR_FILES = {
    "plotly": ("plotly", "package_data", ["plotly.min.js"]),
    "htmx": ("django_htmx", "static/django_htmx", ["htmx-2.min.js"]),
    "swagger": (
        "drf_spectacular_sidecar",
        "static/drf_spectacular_sidecar/swagger-ui-dist",
        ["swagger-ui-bundle.js", "swagger-ui.css"],
    ),
}


class VendorFinder(BaseFinder):
    def check(self, **kwargs: Any) -> list[Any]:
        return []

    def find(self, path: str, find_all: bool = False, **kwargs: Any) -> Any:
        found = [storage.path(name) for name, storage in self.list(None) if f"{storage.prefix}/{name}" == path]
        return found if find_all or not found else found[0]

    def list(self, ignore_patterns: Iterable[str] | None) -> Iterator[tuple[str, Any]]:
        for prefix, (package, folder, names) in VENDOR_FILES.items():
            spec = find_spec(package)
            if spec is None or spec.origin is None:
                raise ModuleNotFoundError(package)
            storage: Any = FileSystemStorage(Path(spec.origin).parent / folder)
            storage.prefix = prefix
            for name in names:
                yield name, storage


class AssetStorage(CompressedManifestStaticFilesStorage):  # type: ignore[misc]
    # References inside files are left alone: the vendors' files name source maps that we don't ship.
    patterns = ()


def collect_assets() -> None:
    """Runs `collectstatic`, unless no source file has changed since it last ran."""
    sources = [Path(storage.path(name)) for finder in get_finders() for name, storage in finder.list([])]
    state = sorted((str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in sources)
    fingerprint = hashlib.sha256(repr(state).encode()).hexdigest()
    stamp = Path(settings.STATIC_ROOT) / f".collected-{fingerprint}"
    if not stamp.exists():
        call_command("collectstatic", interactive=False, clear=stamp.parent.exists(), verbosity=0)
        stamp.touch()
