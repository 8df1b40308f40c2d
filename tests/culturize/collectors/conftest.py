import pytest

from culturize.collectors import harvest
from culturize.collectors.sources import SOURCES, met
from tests.open_collections import Collections


@pytest.fixture(autouse=True)
def collections(monkeypatch):
    """Every test here talks to this server and to no other. Waits are cut short unless a test sets them."""
    with Collections() as server:
        monkeypatch.setenv("BRUSHSTROKE_COLLECTIONS_MIRROR", server.url)
        monkeypatch.setattr(harvest, "BACKOFF_SECONDS", 0.001)
        monkeypatch.setattr(met, "BLOCK_SECONDS", 0.001)
        for source in SOURCES.values():
            monkeypatch.setattr(source, "api_gap", 0)
            monkeypatch.setattr(source, "download_gap", 0)
        yield server
