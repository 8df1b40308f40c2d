"""The open collections that pictures are drawn from."""

from culturize.collectors.sources.cleveland import Cleveland
from culturize.collectors.sources.commons import Commons
from culturize.collectors.sources.met import Met
from culturize.collectors.sources.openverse import Openverse
from culturize.collectors.sources.source import Source

SOURCES: dict[str, Source] = {source.key: source for source in (Cleveland(), Met(), Commons(), Openverse())}
